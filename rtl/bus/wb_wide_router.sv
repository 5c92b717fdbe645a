// The wide half of the interconnect. The NPU reaches external memory at a beat a cycle, and every
// other address through the narrower. The CPU's two ports reach external memory one request at a
// time, ahead of the NPU's next. Answers keep their order, and are registered, which adds a cycle.
module wb_wide_router import wb_pkg::*, isa_pkg::*, map_pkg::*; #(
  parameter int unsigned BusBytes = 16
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,

  // At most 255 requests in flight, and CYC stays high until all are answered.
  input  logic                  npu_cyc_i,
  input  logic                  npu_stb_i,
  input  logic                  npu_we_i,
  input  logic [31:0]           npu_adr_i,
  input  logic [BusBytes-1:0]   npu_sel_i,
  input  logic [8*BusBytes-1:0] npu_dat_i,
  output logic                  npu_stall_o,
  output logic                  npu_ack_o,
  output logic                  npu_err_o,
  output logic [8*BusBytes-1:0] npu_dat_o,

  input  wb_req_t               fetch_req_i,
  output wb_rsp_t               fetch_rsp_o,
  input  wb_req_t               data_req_i,
  output wb_rsp_t               data_rsp_o,

  // The narrower has the crossbar's clock, which must run while narrowing_o is high.
  input  logic                  dma_clk_i,
  output logic                  narrowing_o,
  output wb_req_t               dma_req_o,
  input  wb_rsp_t               dma_rsp_i,

  output logic                  external_cyc_o,
  output logic                  external_stb_o,
  output logic                  external_we_o,
  output logic [31:0]           external_adr_o,
  output logic [BusBytes-1:0]   external_sel_o,
  output logic [8*BusBytes-1:0] external_dat_o,
  input  logic                  external_stall_i,
  input  logic                  external_ack_i,
  input  logic                  external_err_i,
  input  logic [8*BusBytes-1:0] external_dat_i
);
  localparam int unsigned OffsetBits = $clog2(BusBytes);

  // A request of the CPU's, or one of the NPU's that memory stalled. With it, STALL need not pass
  // from memory to the NPU within a cycle.
  logic                  held_q, held_we_q;
  logic [31:0]           held_adr_q;
  logic [BusBytes-1:0]   held_sel_q;
  logic [8*BusBytes-1:0] held_dat_q;

  logic [7:0]            npu_owed_q;   // answers that memory owes the NPU
  logic [7:0]            cpu_after_q;  // how many of those come before the CPU's
  logic                  cpu_owed_q, cpu_fetches_q;
  logic [OffsetBits-1:0] cpu_offset_q;
  wb_rsp_t               cpu_rsp_q;

  logic cpu_starts, npu_passes, narrows, narrowed, narrow_failed, narrower_busy;
  logic [8*BusBytes-1:0] narrowed_dat;

  always_comb begin
    cpu_starts  = 1'b0;
    data_rsp_o  = '0;
    fetch_rsp_o = '0;
    if (data_req_i.cyc || fetch_req_i.cyc) begin
      cpu_starts = (data_req_i.stb || fetch_req_i.stb) && !cpu_owed_q && !held_q;
      if (cpu_fetches_q) fetch_rsp_o = cpu_rsp_q;
      else data_rsp_o = cpu_rsp_q;
      data_rsp_o.stall  = !cpu_starts;
      fetch_rsp_o.stall = !cpu_starts || data_req_i.stb;
    end
  end

  always_comb begin
    npu_stall_o    = 1'b0;
    npu_passes     = 1'b0;
    narrows        = 1'b0;
    external_cyc_o = 1'b0;
    external_stb_o = 1'b0;
    external_we_o  = 1'b0;
    external_adr_o = '0;
    external_sel_o = '0;
    external_dat_o = '0;
    if (npu_cyc_i || cpu_owed_q) begin
      if (npu_stb_i) begin
        npu_stall_o = held_q || cpu_starts || narrower_busy;
        if (in_region(npu_adr_i, ExternalBase, ExternalBytes)) begin
          npu_stall_o |= narrowed;
          npu_passes = !npu_stall_o;
        end else begin
          npu_stall_o |= npu_owed_q != 0;
          narrows = !npu_stall_o;
        end
      end
      external_stb_o = held_q || npu_passes;
      external_cyc_o = npu_passes || cpu_owed_q || npu_owed_q != 0;
      external_we_o  = held_q ? held_we_q : npu_we_i;
      external_adr_o = held_q ? held_adr_q : npu_adr_i;
      external_sel_o = held_q ? held_sel_q : npu_sel_i;
      external_dat_o = held_q ? held_dat_q : npu_dat_i;
    end
  end

  assign narrowing_o = narrows || narrower_busy || narrowed;

  wb_narrower #(.BusBytes(BusBytes)) narrower (
    .clk_i   (dma_clk_i),
    .rst_ni,
    .start_i (narrows),
    .we_i    (npu_we_i),
    .adr_i   (npu_adr_i),
    .sel_i   (npu_sel_i),
    .dat_i   (npu_dat_i),
    .busy_o  (narrower_busy),
    .done_o  (narrowed),
    .failed_o(narrow_failed),
    .dat_o   (narrowed_dat),
    .req_o   (dma_req_o),
    .rsp_i   (dma_rsp_i)
  );

  always_ff @(posedge clk_i) begin
    npu_ack_o <= 1'b0;
    npu_err_o <= 1'b0;
    cpu_rsp_q <= '0;
    if (!rst_ni) begin
      held_q     <= 1'b0;
      cpu_owed_q <= 1'b0;
      npu_owed_q <= '0;
    end else if (external_cyc_o || cpu_starts || narrowed) begin
      automatic logic [7:0] npu_owed = npu_owed_q + 8'(npu_passes);

      if (narrowed) begin
        npu_ack_o <= !narrow_failed;
        npu_err_o <= narrow_failed;
        npu_dat_o <= narrowed_dat;
      end

      if (external_ack_i || external_err_i) begin
        if (cpu_owed_q && cpu_after_q == 0) begin
          cpu_owed_q <= 1'b0;
          cpu_rsp_q  <= '{stall: 1'b0, ack: external_ack_i, err: external_err_i,
                          dat: external_dat_i[{cpu_offset_q, 3'b0}+:32]};
        end else begin
          npu_owed--;
          cpu_after_q <= cpu_after_q - 1;
          npu_ack_o   <= external_ack_i;
          npu_err_o   <= external_err_i;
          npu_dat_o   <= external_dat_i;
        end
      end
      npu_owed_q <= npu_owed;

      held_q <= cpu_starts || (external_stb_o && external_stall_i);
      if (cpu_starts) begin
        // verilator lint_off UNUSEDSIGNAL
        automatic wb_req_t req = data_req_i.stb ? data_req_i : fetch_req_i;
        // verilator lint_on UNUSEDSIGNAL
        held_we_q     <= req.we;
        held_adr_q    <= req.adr & ~(BusBytes - 1);
        held_sel_q    <= BusBytes'(req.sel) << req.adr[OffsetBits-1:0];
        held_dat_q    <= {(BusBytes / 4){req.dat}};
        cpu_owed_q    <= 1'b1;
        cpu_after_q   <= npu_owed;
        cpu_fetches_q <= !data_req_i.stb;
        cpu_offset_q  <= req.adr[OffsetBits-1:0];
      end else if (npu_passes && external_stall_i) begin
        held_we_q  <= npu_we_i;
        held_adr_q <= npu_adr_i;
        held_sel_q <= npu_sel_i;
        held_dat_q <= npu_dat_i;
      end
    end
  end
endmodule
