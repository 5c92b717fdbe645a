// Starts descriptors in order, on the DMA or on the datapath. One waits until both are idle, or
// with its overlap flag until its own is. An End, a bad descriptor or a bus error stops the work
// once both are idle. `taken_o` asks the source for the next descriptor.
module npu_dispatcher import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned ScratchpadBytes = 512 * 1024
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        listed_i,
  input  descriptor_t listed_descriptor_i,
  input  logic        planned_i,
  input  descriptor_t planned_descriptor_i,
  input  logic [31:0] seed_i,
  input  logic [12:0] first_pass_i,
  input  logic [12:0] batch_i,
  input  logic        bus_error_i,
  input  logic        dma_busy_i,
  input  logic        datapath_busy_i,
  output logic        taken_o,
  output logic        stopped_o,
  output logic        bad_o,
  output descriptor_t next_o,  // the one that waits
  output logic [15:0] next_items_o,
  output logic        start_dma_o,
  output logic        start_compute_o,
  output logic        start_ensemble_o,
  output descriptor_t running_o,  // on the datapath
  output geometry_t   geometry_o
);
  localparam logic [1:0] GeometryCycles = 3;

  logic       waiting_q, sound, ready, all_idle, ends, moves, computes, overlaps;
  logic [1:0] settling_q;
  geometry_t  geometry;

  npu_geometry #(.ScratchpadBytes(ScratchpadBytes)) u_geometry (
    .clk_i, .enable_i(settling_q != 0), .descriptor_i(next_o), .seed_i, .first_pass_i, .batch_i,
    .geometry_o(geometry), .sound_o(sound)
  );

  assign ready    = waiting_q && settling_q == 0;
  assign all_idle = !dma_busy_i && !datapath_busy_i;
  assign ends     = next_o.operation == NpuEnd || !sound || bus_error_i;
  assign moves    = next_o.operation == NpuLoad || next_o.operation == NpuStore;
  assign computes = next_o.operation >= NpuMatrix;
  assign overlaps = has_flag(next_o.flags, FlagOverlap) &&
                    (moves ? !dma_busy_i : computes && !datapath_busy_i);

  assign taken_o      = ready && !ends && (all_idle || overlaps);
  assign stopped_o    = ready && ends && all_idle;
  assign bad_o        = !sound;
  assign start_dma_o  = taken_o && moves;
  assign next_items_o = geometry.items[15:0];

  always_ff @(posedge clk_i) begin
    start_compute_o  <= 1'b0;
    start_ensemble_o <= 1'b0;
    if (settling_q != 0) settling_q <= settling_q - 1;
    if (taken_o || stopped_o) waiting_q <= 1'b0;
    if (taken_o && computes) begin
      running_o        <= next_o;
      geometry_o       <= geometry;
      start_compute_o  <= next_o.operation != NpuEnsemble;
      start_ensemble_o <= next_o.operation == NpuEnsemble;
    end
    if (listed_i || planned_i) begin
      if (listed_i) next_o <= listed_descriptor_i;
      else next_o <= planned_descriptor_i;
      waiting_q  <= 1'b1;
      settling_q <= GeometryCycles;
    end
    if (!rst_ni) {start_compute_o, start_ensemble_o, waiting_q, settling_q} <= '0;
  end
endmodule
