// Everything that treats each channel by itself, in one cycle: three taps of a depthwise
// convolution or a pool, a gain, and the sweeps of layer norm and softmax. For softmax it gives the
// exponent; the table that raises two to it is in the accumulators' cycle.
module npu_vector_unit import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned ArraySize = 16,
  parameter int unsigned BusBytes  = 16
) (
  input  logic                  clk_i,
  input  descriptor_t           descriptor_i,
  input  load_t                 load_i,
  input  logic [8*BusBytes-1:0] load_data_i,
  input  logic                  enable_i,
  input  row_t                  row_i,
  input  logic [31:0]           inputs_i[ArraySize],
  input  logic [31:0]           row_centre_i,  // its sum for layer norm, its maximum for softmax
  output logic [31:0]           results_o[ArraySize]
);
  localparam int unsigned N = ArraySize;
  localparam int unsigned TileBytes = (TapsPerTile + 1) * N;
  localparam int unsigned Beats = TileBytes / BusBytes;

  logic unused;
  assign unused = ^{descriptor_i, row_i};

  function automatic logic [31:0] widen(logic [8:0] value);
    return 32'($signed(value));
  endfunction

  always_ff @(posedge clk_i) begin : lanes
    // Registers, although assigned with `=`. A word holds one weight of each bank. The window's
    // oldest pixel is tap 0.
    logic [3:0][7:0] weights_q[TileBytes];
    logic [31:0]     window_q[TapsPerTile+1][N];

    if (enable_i) begin
      automatic logic [31:0] results[N];
      automatic logic [31:0] taps = 32'(row_i.work.depth[1:0]);
      automatic logic [15:0] gain =
          row_i.work.second ? descriptor_i.second_gain : descriptor_i.gain;
      automatic logic [31:0] centre = row_i.work.step == StepNormalize ? row_centre_i : 0;

      if (row_i.shift) begin
        for (int unsigned tap = 0; tap < TapsPerTile; tap++) begin
          if (tap + 1 == taps) for (int unsigned i = 0; i < N; i++) window_q[tap][i] = inputs_i[i];
          else for (int unsigned i = 0; i < N; i++) window_q[tap][i] = window_q[tap+1][i];
        end
      end

      // Each sum is cut to the bits that it can fill, which shortens its adder.
      for (int unsigned i = 0; i < N; i++) results[i] = 0;
      case (row_i.work.step)
        StepDepthwise: begin
          for (int unsigned tap = 0; tap < TapsPerTile; tap++) begin
            automatic logic [7:0] mask = tap < taps ? '1 : '0;
            for (int unsigned i = 0; i < N; i++) begin
              automatic logic [7:0] weight = weights_q[tap*N+i][2'(row_i.bank)] & mask;
              results[i] += weighted(window_q[tap][i][8:0], weight);
            end
          end
          for (int unsigned i = 0; i < N; i++) results[i] = 32'($signed(results[i][18:0]));
        end
        StepSumPool: begin
          for (int unsigned tap = 0; tap < TapsPerTile; tap++) begin
            automatic logic [8:0] mask = tap < taps ? '1 : '0;
            for (int unsigned i = 0; i < N; i++) results[i] += widen(window_q[tap][i][8:0] & mask);
          end
          for (int unsigned i = 0; i < N; i++) results[i] = 32'($signed(results[i][10:0]));
        end
        StepMaxPool:
          for (int unsigned tap = 0; tap < TapsPerTile; tap++) if (tap < taps) begin
            for (int unsigned i = 0; i < N; i++) begin
              automatic logic [31:0] pixel = widen(window_q[tap][i][8:0]);
              if (tap == 0 || $signed(pixel[8:0]) > $signed(results[i][8:0])) results[i] = pixel;
            end
          end
        StepGain, StepNormalize: begin
          if (row_i.work.step == StepNormalize) gain = descriptor_i.out_channels;
          for (int unsigned i = 0; i < N; i++) begin
            results[i] = $unsigned(32'($signed(inputs_i[i][8:0])) * $signed(32'(gain))) - centre;
            results[i] = 32'($signed(results[i][24:0]));
          end
        end
        StepExpSum, StepExponent:
          for (int unsigned i = 0; i < N; i++) begin
            automatic logic [7:0] below = row_centre_i[7:0] - inputs_i[i][7:0];
            results[i] = 32'(below) * 32'(gain) >> (GainFractionBits - 8);
          end
        default: for (int unsigned i = 0; i < N; i++) results[i] = widen(inputs_i[i][8:0]);
      endcase
      results_o <= results;
    end

    if (load_i.kind == LoadTaps) begin
      for (int unsigned bank = 0; bank < 2; bank++) if (load_i.bank == bank[0]) begin
        for (int unsigned beat = 0; beat < Beats; beat++) begin
          if (beat == 32'(load_i.index) % Beats) for (int unsigned i = 0; i < BusBytes; i++) begin
            weights_q[beat*BusBytes+i][bank] = load_data_i[8*i+:8];
          end
        end
      end
    end
  end
endmodule
