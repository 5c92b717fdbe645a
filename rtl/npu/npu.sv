// The neural accelerator: a Wishbone slave for its registers and a wide Wishbone master for memory.
// Its clock runs only while it has something to do; the first request of a burst waits one cycle.
module npu import wb_pkg::*; #(
  parameter int unsigned ArraySize       = 16,
  parameter int unsigned BusBytes        = 16,
  parameter int unsigned ScratchpadBytes = 512 * 1024,
  parameter bit          GateClock       = 1
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,  // synchronous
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
  logic gated_clk, awake_q, busy;

  always_ff @(posedge clk_i) awake_q <= !rst_ni || busy || (reg_req_i.cyc && reg_req_i.stb);

  clock_gate #(.Gated(GateClock)) u_clock_gate (
    .clk_i,
    .enable_i(awake_q || !rst_ni),
    .clk_o   (gated_clk)
  );

  npu_core #(
    .ArraySize      (ArraySize),
    .BusBytes       (BusBytes),
    .ScratchpadBytes(ScratchpadBytes)
  ) u_core (
    .clk_i  (gated_clk),
    .awake_i(awake_q),
    .busy_o (busy),
    .*
  );
endmodule
