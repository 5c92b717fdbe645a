// The boot ROM, with two read ports. Each answers in the next cycle.
module wb_rom import wb_pkg::*, isa_pkg::*; #(
  parameter string Contents = ""  // a file for $readmemh; without one, the testbench loads the ROM
) (
  input  logic    clk_i,
  input  logic    rst_ni,
  // verilator lint_off UNUSEDSIGNAL
  input  wb_req_t fetch_req_i,
  input  wb_req_t req_i,
  // verilator lint_on UNUSEDSIGNAL
  output wb_rsp_t fetch_rsp_o,
  output wb_rsp_t rsp_o
);
  localparam int unsigned Words = BootRomBytes / 4;
  localparam int unsigned IndexBits = $clog2(Words);

  logic [31:0] words_q[Words];

  // For synthesis: in simulation the testbench loads the ROM.
  // verilator coverage_off
  initial if (Contents != "") $readmemh(Contents, words_q);
  // verilator coverage_on

  always_ff @(posedge clk_i) begin
    {fetch_rsp_o.stall, fetch_rsp_o.ack, fetch_rsp_o.err} <= {1'b0, fetch_req_i.stb, 1'b0};
    {rsp_o.stall, rsp_o.ack, rsp_o.err}                   <= {1'b0, req_i.stb, 1'b0};
    if (!rst_ni) {fetch_rsp_o.ack, rsp_o.ack} <= '0;
    if (fetch_req_i.stb) fetch_rsp_o.dat <= words_q[fetch_req_i.adr[2+:IndexBits]];
    if (req_i.stb) rsp_o.dat <= words_q[req_i.adr[2+:IndexBits]];
  end
endmodule
