// Carries out one wide request as 32-bit ones, a word a cycle, skipping unselected words.
// It ends with a pulse on done_o, and has failed if any word did.
module wb_narrower import wb_pkg::*; #(
  parameter int unsigned BusBytes = 16
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,

  input  logic                  start_i,  // only while not busy
  input  logic                  we_i,
  input  logic [31:0]           adr_i,
  input  logic [BusBytes-1:0]   sel_i,
  input  logic [8*BusBytes-1:0] dat_i,
  output logic                  busy_o,
  output logic                  done_o,
  output logic                  failed_o,
  output logic [8*BusBytes-1:0] dat_o,

  // The slave takes a request no sooner than it answers the one before.
  output wb_req_t               req_o,
  input  wb_rsp_t               rsp_i
);
  localparam int unsigned Words = BusBytes / 4;
  localparam int unsigned IndexBits = $clog2(Words);

  logic [BusBytes-1:0]  unsent_q;
  logic [IndexBits-1:0] awaited_q;
  logic                 waiting_q;

  assign busy_o = req_o.cyc;

  always_ff @(posedge clk_i) begin
    done_o <= 1'b0;
    if (!rst_ni) begin
      req_o <= '0;
    end else if (start_i || busy_o) begin
      automatic logic [BusBytes-1:0] unsent = start_i ? sel_i : unsent_q;
      automatic logic answered = rsp_i.ack || rsp_i.err;
      automatic logic waiting =
          !start_i && ((waiting_q && !answered) || (req_o.stb && !rsp_i.stall));
      automatic logic [IndexBits-1:0] next = '0;

      if (start_i) begin
        req_o.we  <= we_i;
        req_o.adr <= adr_i;
        dat_o     <= dat_i;
        failed_o  <= 1'b0;
      end else if (answered) begin
        dat_o[32*awaited_q+:32] <= rsp_i.dat;
        if (rsp_i.err) failed_o <= 1'b1;
      end

      waiting_q <= waiting;
      if (!req_o.stb || !rsp_i.stall) begin
        if (req_o.stb) awaited_q <= req_o.adr[2+:IndexBits];
        for (int unsigned word = Words; word > 0; word--)
          if (unsent[4*(word-1)+:4] != '0) next = IndexBits'(word - 1);
        req_o.cyc               <= unsent != '0 || waiting;
        req_o.stb               <= unsent != '0;
        req_o.sel               <= unsent[4*next+:4];
        req_o.adr[2+:IndexBits] <= next;
        req_o.dat               <= start_i ? dat_i[32*next+:32] : dat_o[32*next+:32];
        unsent_q                <= unsent & ~(BusBytes'(4'hf) << 4 * next);
        done_o                  <= unsent == '0 && !waiting;
      end
    end
  end
endmodule
