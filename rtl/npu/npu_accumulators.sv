// Adds a vector into its row of accumulators, or keeps the maximum. A row's last tile sends it on
// instead, one cycle later, with its bias added and beside its scale. An exponent of softmax
// has one tile and no bias, and is looked up here.
module npu_accumulators import npu_types_pkg::*; #(
  parameter int unsigned ArraySize       = 16,
  parameter int unsigned BusBytes        = 16,
  parameter int unsigned AccumulatorRows = 64
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  load_t                 load_i,
  input  logic [8*BusBytes-1:0] load_data_i,
  input  logic                  per_channel_i,  // use the loaded biases and scales, not these two
  input  logic [31:0]           bias_i,
  input  logic [31:0]           scale_i,
  input  logic                  valid_i,
  input  row_t                  row_i,
  input  logic [31:0]           matrix_i[ArraySize],
  input  logic [31:0]           vector_i[ArraySize],
  output logic                  valid_o,
  output row_t                  row_o,
  output logic [31:0]           sums_o[ArraySize],
  output logic [31:0]           scales_o[ArraySize]
);
  localparam int unsigned N = ArraySize;
  localparam int unsigned BeatWords = BusBytes / 4;
  localparam int unsigned Beats = 2 * N / BeatWords;
  localparam int unsigned IndexBits = $clog2(AccumulatorRows);

  logic [N-1:0][31:0] rows_q[AccumulatorRows];

  always_ff @(posedge clk_i) valid_o <= rst_ni && valid_i && row_i.work.last;

  always_ff @(posedge clk_i) begin : accumulate
    // Registers, although assigned with `=`: for each bank, the biases and then the scales.
    logic [31:0] parameters_q[2][2*N];

    if (valid_i) begin
      automatic logic [IndexBits-1:0] index = row_i.index[IndexBits-1:0];
      automatic logic [N-1:0][31:0] row = rows_q[index];
      automatic logic [31:0] sums[N], scales[N];

      if (row_i.work.step == StepMatrix) for (int unsigned i = 0; i < N; i++) sums[i] = matrix_i[i];
      else for (int unsigned i = 0; i < N; i++) sums[i] = vector_i[i];
      if (!row_i.work.first) begin
        if (row_i.work.step != StepMaxPool) for (int unsigned i = 0; i < N; i++) sums[i] += row[i];
        else begin
          for (int unsigned i = 0; i < N; i++) begin
            if ($signed(row[i]) > $signed(sums[i])) sums[i] = row[i];
          end
        end
      end

      if (row_i.work.last) begin
        for (int unsigned i = 0; i < N; i++) begin
          sums[i] += per_channel_i ? parameters_q[row_i.bank][i] : bias_i;
          scales[i] = per_channel_i ? parameters_q[row_i.bank][N+i] : scale_i;
        end
        if (row_i.work.step inside {StepExpSum, StepExponent}) begin
          for (int unsigned i = 0; i < N; i++) sums[i] = 32'(exp2_negative(vector_i[i]));
        end
        row_o    <= row_i;
        sums_o   <= sums;
        scales_o <= scales;
      end else begin
        for (int unsigned i = 0; i < N; i++) row[i] = sums[i];
        rows_q[index] <= row;
      end
    end

    if (load_i.kind == LoadParameters) begin
      for (int unsigned bank = 0; bank < 2; bank++) if (load_i.bank == bank[0]) begin
        for (int unsigned beat = 0; beat < Beats; beat++) begin
          if (beat == 32'(load_i.index) % Beats) for (int unsigned i = 0; i < BeatWords; i++) begin
            parameters_q[bank][beat*BeatWords+i] = load_data_i[32*i+:32];
          end
        end
      end
    end
  end
endmodule
