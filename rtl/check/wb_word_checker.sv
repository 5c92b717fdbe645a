// wb_checker on a 32-bit port that is bundled in structs.
module wb_word_checker import wb_pkg::*; #(
  parameter bit AssumeMaster = 0,
  parameter bit AssumeSlave  = 0,
  parameter bit MayWithdraw  = 0
) (
  input logic    clk_i,
  input logic    rst_ni,
  input wb_req_t req_i,
  // verilator lint_off UNUSEDSIGNAL
  input wb_rsp_t rsp_i
  // verilator lint_on UNUSEDSIGNAL
);
  wb_checker #(
    .AssumeMaster(AssumeMaster), .AssumeSlave(AssumeSlave), .MayWithdraw(MayWithdraw)
  ) rules (
    .clk_i, .rst_ni, .cyc_i(req_i.cyc), .stb_i(req_i.stb), .we_i(req_i.we), .adr_i(req_i.adr),
    .sel_i(req_i.sel), .dat_i(req_i.dat), .stall_i(rsp_i.stall), .ack_i(rsp_i.ack),
    .err_i(rsp_i.err)
  );
endmodule
