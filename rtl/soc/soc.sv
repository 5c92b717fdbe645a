// The SynapseX system-on-chip. One clock; the reset is synchronous and lasts at least four cycles.
// Both outside ports are Wishbone B4 pipelined masters with byte addresses.
module soc import wb_pkg::*, isa_pkg::*; #(
  parameter int unsigned ArraySize       = 16,
  parameter int unsigned BusBytes        = 16,
  parameter int unsigned ScratchpadBytes = 512 * 1024,
  parameter bit          GateClock       = 1,
  parameter string       RomContents     = ""
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,

  output logic                  external_cyc_o,
  output logic                  external_stb_o,
  output logic                  external_we_o,
  output logic [31:0]           external_adr_o,
  output logic [BusBytes-1:0]   external_sel_o,
  output logic [8*BusBytes-1:0] external_dat_o,
  input  logic                  external_stall_i,
  input  logic                  external_ack_i,
  input  logic                  external_err_i,
  input  logic [8*BusBytes-1:0] external_dat_i,

  output wb_req_t               host_req_o,
  input  wb_rsp_t               host_rsp_i,

  output logic                  console_write_valid_o,
  output console_register_e     console_write_register_o,
  output logic [31:0]           console_write_data_o,
  output logic                  console_input_ready_o,
  input  logic                  console_input_valid_i,
  input  logic [8:0]            console_input_data_i,

  // For debuggers, traces and tests. Tie the inputs low if there are none.
  input  logic [1:0]            throttle_i,
  input  logic                  halt_i,
  output logic                  halted_o,
  output stall_e                stall_o,
  output retirement_t           retirement_o
);
  // Masters.
  wb_req_t fetch_req, data_req, dma_req;
  wb_rsp_t fetch_rsp, data_rsp, dma_rsp;
  // The crossbar's slaves.
  wb_req_t ram_fetch_req, rom_fetch_req, external_fetch_req;
  wb_rsp_t ram_fetch_rsp, rom_fetch_rsp, external_fetch_rsp;
  wb_req_t ram_req, rom_req, external_req, console_req, npu_req, host_req;
  wb_rsp_t ram_rsp, rom_rsp, external_rsp, console_rsp, npu_rsp, host_rsp;
  // Behind the slices.
  wb_req_t far_fetch_req, far_data_req, npu_port_req;
  wb_rsp_t far_fetch_rsp, far_data_rsp, npu_port_rsp;
  // The NPU's memory port.
  logic                  wide_cyc, wide_stb, wide_we, wide_stall, wide_ack, wide_err;
  logic [31:0]           wide_adr;
  logic [BusBytes-1:0]   wide_sel;
  logic [8*BusBytes-1:0] wide_write_dat, wide_read_dat;

  logic        npu_done, core_runs, cpu_idle, narrowing, core_clk;
  logic [63:0] cycles_q;

  always_ff @(posedge clk_i) cycles_q <= rst_ni ? cycles_q + 1 : '0;

  // The CPU, the crossbar and its slaves get no clock while the CPU only waits for the NPU or for
  // an interrupt. No cycle is lost or gained, and it saves power on a chip and time in simulation.
  always_comb begin
    core_runs = 1'b1;
    if (cpu_idle) begin
      core_runs = narrowing || npu_port_rsp.ack || npu_port_rsp.err ||
                  (npu_port_req.stb && !npu_port_rsp.stall);
    end
  end

  clock_gate #(.Gated(GateClock)) core_gate (
    .clk_i,
    .enable_i(core_runs || !rst_ni || halt_i),
    .clk_o   (core_clk)
  );

  cpu cpu (
    .clk_i          (core_clk),
    .rst_ni,
    .timer_clk_i    (clk_i),
    .idle_o         (cpu_idle),
    .fetch_req_o    (fetch_req),
    .fetch_rsp_i    (fetch_rsp),
    .data_req_o     (data_req),
    .data_rsp_i     (data_rsp),
    .npu_interrupt_i(npu_done),
    .halt_i,
    .halted_o,
    .stall_o,
    .retirement_o
  );

  npu #(
    .ArraySize      (ArraySize),
    .BusBytes       (BusBytes),
    .ScratchpadBytes(ScratchpadBytes),
    .GateClock      (GateClock)
  ) npu (
    .clk_i,
    .rst_ni,
    .reg_req_i  (npu_port_req),
    .reg_rsp_o  (npu_port_rsp),
    .mem_cyc_o  (wide_cyc),
    .mem_stb_o  (wide_stb),
    .mem_we_o   (wide_we),
    .mem_adr_o  (wide_adr),
    .mem_sel_o  (wide_sel),
    .mem_dat_o  (wide_write_dat),
    .mem_stall_i(wide_stall),
    .mem_ack_i  (wide_ack),
    .mem_err_i  (wide_err),
    .mem_dat_i  (wide_read_dat),
    .done_o     (npu_done)
  );

  wb_crossbar crossbar (
    .clk_i               (core_clk),
    .rst_ni,
    .throttle_i,
    .fetch_req_i         (fetch_req),
    .fetch_rsp_o         (fetch_rsp),
    .data_req_i          (data_req),
    .data_rsp_o          (data_rsp),
    .dma_req_i           (dma_req),
    .dma_rsp_o           (dma_rsp),
    .ram_fetch_req_o     (ram_fetch_req),
    .ram_fetch_rsp_i     (ram_fetch_rsp),
    .rom_fetch_req_o     (rom_fetch_req),
    .rom_fetch_rsp_i     (rom_fetch_rsp),
    .external_fetch_req_o(external_fetch_req),
    .external_fetch_rsp_i(external_fetch_rsp),
    .ram_req_o           (ram_req),
    .ram_rsp_i           (ram_rsp),
    .rom_req_o           (rom_req),
    .rom_rsp_i           (rom_rsp),
    .external_req_o      (external_req),
    .external_rsp_i      (external_rsp),
    .console_req_o       (console_req),
    .console_rsp_i       (console_rsp),
    .npu_req_o           (npu_req),
    .npu_rsp_i           (npu_rsp),
    .host_req_o          (host_req),
    .host_rsp_i          (host_rsp)
  );

  wb_wide_router #(.BusBytes(BusBytes)) wide_router (
    .clk_i,
    .rst_ni,
    .npu_cyc_i  (wide_cyc),
    .npu_stb_i  (wide_stb),
    .npu_we_i   (wide_we),
    .npu_adr_i  (wide_adr),
    .npu_sel_i  (wide_sel),
    .npu_dat_i  (wide_write_dat),
    .npu_stall_o(wide_stall),
    .npu_ack_o  (wide_ack),
    .npu_err_o  (wide_err),
    .npu_dat_o  (wide_read_dat),
    .fetch_req_i(far_fetch_req),
    .fetch_rsp_o(far_fetch_rsp),
    .data_req_i (far_data_req),
    .data_rsp_o (far_data_rsp),
    .dma_clk_i  (core_clk),
    .narrowing_o(narrowing),
    .dma_req_o  (dma_req),
    .dma_rsp_i  (dma_rsp),
    .external_cyc_o,
    .external_stb_o,
    .external_we_o,
    .external_adr_o,
    .external_sel_o,
    .external_dat_o,
    .external_stall_i,
    .external_ack_i,
    .external_err_i,
    .external_dat_i
  );

  wb_slice fetch_slice (
    .clk_i(core_clk), .rst_ni,
    .req_i(external_fetch_req), .rsp_o(external_fetch_rsp),
    .req_o(far_fetch_req), .rsp_i(far_fetch_rsp)
  );

  wb_slice data_slice (
    .clk_i(core_clk), .rst_ni,
    .req_i(external_req), .rsp_o(external_rsp), .req_o(far_data_req), .rsp_i(far_data_rsp)
  );

  wb_slice npu_slice (
    .clk_i(core_clk), .rst_ni,
    .req_i(npu_req), .rsp_o(npu_rsp), .req_o(npu_port_req), .rsp_i(npu_port_rsp)
  );

  wb_slice host_slice (
    .clk_i(core_clk), .rst_ni,
    .req_i(host_req), .rsp_o(host_rsp), .req_o(host_req_o), .rsp_i(host_rsp_i)
  );

  wb_ram ram (
    .clk_i      (core_clk),
    .rst_ni,
    .fetch_req_i(ram_fetch_req),
    .fetch_rsp_o(ram_fetch_rsp),
    .req_i      (ram_req),
    .rsp_o      (ram_rsp)
  );

  wb_rom #(.Contents(RomContents)) rom (
    .clk_i      (core_clk),
    .rst_ni,
    .fetch_req_i(rom_fetch_req),
    .fetch_rsp_o(rom_fetch_rsp),
    .req_i      (rom_req),
    .rsp_o      (rom_rsp)
  );

  console console (
    .clk_i           (core_clk),
    .rst_ni,
    .req_i           (console_req),
    .rsp_o           (console_rsp),
    .cycles_i        (cycles_q),
    .write_valid_o   (console_write_valid_o),
    .write_register_o(console_write_register_o),
    .write_data_o    (console_write_data_o),
    .input_ready_o   (console_input_ready_o),
    .input_valid_i   (console_input_valid_i),
    .input_data_i    (console_input_data_i)
  );
endmodule
