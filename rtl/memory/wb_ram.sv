// The on-chip RAM, with a read port for fetch and a read-write port. Each answers in the next cycle.
// A read of the word being written gives the old value.
module wb_ram import wb_pkg::*, isa_pkg::*, map_pkg::*; (
  input  logic    clk_i,
  // verilator lint_off UNUSEDSIGNAL
  input  wb_req_t fetch_req_i,
  input  wb_req_t req_i,
  // verilator lint_on UNUSEDSIGNAL
  output wb_rsp_t fetch_rsp_o,
  output wb_rsp_t rsp_o
);
  localparam int unsigned Words = RamBytes / 4;
  typedef logic [$clog2(Words)-1:0] index_t;

  logic [31:0] words_q[Words];
  logic [31:0] fetched_q, read_q;
  logic        fetch_ack_q, ack_q;

  always_ff @(posedge clk_i) begin
    fetch_ack_q <= fetch_req_i.stb;
    ack_q       <= req_i.stb;
    if (fetch_req_i.stb) fetched_q <= words_q[index_t'(ram_offset(fetch_req_i.adr) >> 2)];
    if (req_i.stb) begin
      automatic index_t index = index_t'(ram_offset(req_i.adr) >> 2);
      read_q <= words_q[index];
      for (int unsigned lane = 0; lane < 4; lane++)
        if (req_i.we && req_i.sel[lane]) words_q[index][8*lane+:8] <= req_i.dat[8*lane+:8];
    end
  end

  assign fetch_rsp_o = '{ack: fetch_ack_q, dat: fetched_q, default: '0};
  assign rsp_o       = '{ack: ack_q, dat: read_q, default: '0};
endmodule
