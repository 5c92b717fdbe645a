// The on-chip RAM, with a read port for fetch and a read-write port. Each answers in the next
// cycle. A read of the word being written gives the old value.
module wb_ram import wb_pkg::*, isa_pkg::*, map_pkg::*; (
  input  logic    clk_i,
  input  logic    rst_ni,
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

  always_ff @(posedge clk_i) begin
    {fetch_rsp_o.stall, fetch_rsp_o.ack, fetch_rsp_o.err} <= {1'b0, fetch_req_i.stb, 1'b0};
    {rsp_o.stall, rsp_o.ack, rsp_o.err}                   <= {1'b0, req_i.stb, 1'b0};
    if (!rst_ni) {fetch_rsp_o.ack, rsp_o.ack} <= '0;
    if (fetch_req_i.stb) begin
      automatic index_t index = index_t'(ram_offset(fetch_req_i.adr) >> 2);
      fetch_rsp_o.dat <= words_q[index];
    end
    if (req_i.stb) begin
      automatic index_t index = index_t'(ram_offset(req_i.adr) >> 2);
      rsp_o.dat <= words_q[index];
      if (req_i.we) begin
        for (int unsigned lane = 0; lane < 4; lane++)
          if (req_i.sel[lane]) words_q[index][8*lane+:8] <= req_i.dat[8*lane+:8];
      end
    end
  end
endmodule
