// Counts what the running command does. Each of its cycles is either one in which the datapath
// takes a vector, or is charged to exactly one cause.
module npu_counters import npu_pkg::*; #(
  parameter int unsigned BusBytes = 16
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        start_i,
  input  logic        busy_i,
  input  logic        issued_i,
  input  logic [11:0] macs_i,
  input  logic        starved_i,
  input  logic        compute_busy_i,
  input  logic        ensemble_busy_i,
  input  logic        dma_busy_i,
  input  logic        beat_i,
  input  logic        beat_writes_i,
  input  logic [4:0]  index_i,
  output logic [31:0] value_o
);
  logic [63:0] macs_q;
  logic [31:0] cycles_q, read_q, written_q, weights_q, dma_q, control_q, pipeline_q, ensemble_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni || start_i) begin
      // The cycle that starts a command is its first.
      cycles_q   <= 32'(rst_ni);
      control_q  <= 32'(rst_ni);
      macs_q     <= '0;
      read_q     <= '0;
      written_q  <= '0;
      weights_q  <= '0;
      dma_q      <= '0;
      pipeline_q <= '0;
      ensemble_q <= '0;
    end else if (busy_i) begin
      cycles_q <= cycles_q + 1;
      macs_q   <= macs_q + 64'(macs_i);
      if (beat_i && beat_writes_i) written_q <= written_q + BusBytes;
      if (beat_i && !beat_writes_i) read_q <= read_q + BusBytes;
      if (!issued_i) begin
        if (starved_i) weights_q <= weights_q + 1;
        else if (compute_busy_i) pipeline_q <= pipeline_q + 1;
        else if (ensemble_busy_i) ensemble_q <= ensemble_q + 1;
        else if (dma_busy_i) dma_q <= dma_q + 1;
        else control_q <= control_q + 1;
      end
    end
  end

  always_comb begin
    case (index_i)
      RegCycles:         value_o = cycles_q;
      RegMacsLow:        value_o = macs_q[31:0];
      RegMacsHigh:       value_o = macs_q[63:32];
      RegBytesRead:      value_o = read_q;
      RegBytesWritten:   value_o = written_q;
      RegStallWeights:   value_o = weights_q;
      RegStallDma:       value_o = dma_q;
      RegStallControl:   value_o = control_q;
      RegStallPipeline:  value_o = pipeline_q;
      RegEnsembleCycles: value_o = ensemble_q;
      default:           value_o = '0;
    endcase
  end
endmodule
