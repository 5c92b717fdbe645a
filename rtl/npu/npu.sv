// The neural accelerator: a Wishbone slave for its registers and a wide Wishbone master for memory.
// Its clock runs only while it has something to do; the first request of a burst waits one cycle.
module npu import wb_pkg::*; #(
  parameter int unsigned ArraySize       = 16,
  parameter int unsigned BusBytes        = 16,
  parameter int unsigned ScratchpadBytes = 512 * 1024
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,  // synchronous; hold it for two cycles
  input  wb_req_t               reg_req_i,
  output wb_rsp_t               reg_rsp_o,
  output logic                  mem_cyc_o,
  output logic                  mem_stb_o,
  output logic                  mem_we_o,
  output logic [31:0]           mem_adr_o,
  output logic [BusBytes-1:0]   mem_sel_o,
  output logic [8*BusBytes-1:0] mem_dat_o,
  input  logic                  mem_stall_i,
  input  logic                  mem_ack_i,
  input  logic                  mem_err_i,
  input  logic [8*BusBytes-1:0] mem_dat_i,
  output logic                  done_o
);
  logic    gated_clk, awake, busy;
  wb_rsp_t core_rsp;

  npu_clock_gate u_clock_gate (
    .clk_i,
    .enable_i (!rst_ni || busy || (reg_req_i.cyc && reg_req_i.stb)),
    .enabled_o(awake),
    .clk_o    (gated_clk)
  );

  npu_core #(
    .ArraySize      (ArraySize),
    .BusBytes       (BusBytes),
    .ScratchpadBytes(ScratchpadBytes)
  ) u_core (
    .clk_i    (gated_clk),
    .reg_rsp_o(core_rsp),
    .busy_o   (busy),
    .*
  );

  always_comb begin
    reg_rsp_o       = core_rsp;
    reg_rsp_o.stall = core_rsp.stall || !awake;
  end
endmodule
