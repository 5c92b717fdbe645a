// Turns a row of accumulators into bytes for the scratchpad in four cycles: it scales them, applies
// the slope and step that their sign chooses, adds the zero point and applies dropout. A wide
// result is the scaled accumulator itself. docs/arithmetic.md defines each step.
module npu_post import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned ArraySize = 16
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  descriptor_t            descriptor_i,
  input  logic                   valid_i,
  input  row_t                   row_i,
  input  logic [31:0]            sums_i[ArraySize],
  input  logic [31:0]            scales_i[ArraySize],
  output logic [ArraySize-1:0]   select_o,
  output logic [31:0]            address_o,
  output logic [8*ArraySize-1:0] data_o,
  output logic                   busy_o
);
  localparam int unsigned N = ArraySize;
  localparam int unsigned RampBits = ScaledFractionBits + SlopeFractionBits;

  typedef struct packed {
    logic [31:0] address;
    logic [5:0]  lanes;
    logic [1:0]  part;
  } target_t;

  descriptor_t d;
  logic [2:0]  valid_q;
  target_t     multiplied_q, scaled_q, ramped_q;
  logic        wide, unused;

  assign d      = descriptor_i;
  assign wide   = has_flag(d.flags, FlagWideOutput);
  assign busy_o = valid_q != 0 || select_o != 0;
  assign unused = ^{d, row_i};

  function automatic logic signed [63:0] clamp(logic signed [63:0] value, logic signed [63:0] low,
                                               logic signed [63:0] high);
    return value < low ? low : value > high ? high : value;
  endfunction

  always_ff @(posedge clk_i) begin : stages
    // Pipeline registers, although assigned with `=`: the stages run from last to first, so each
    // reads what the one before it left in the previous cycle.
    logic signed [63:0] products_q[N], ramps_q[N];
    logic [31:0] shifts_q[N], elements_q[N], first_mix_q[N], second_mix_q[N], values_q[N];
    logic [31:0] signs_q[N], positives_q[N];

    select_o <= '0;
    if (valid_q[2]) begin
      automatic logic [8*N-1:0] bytes = '0;
      automatic logic [31:0]    count = 32'(ramped_q.lanes);
      automatic logic [31:0]    skipped = N * 32'(ramped_q.part);
      automatic logic signed [63:0] low = has_flag(d.flags, FlagUnsignedOutput) ? 0 : -128;
      automatic logic signed [63:0] zero = 64'($signed(d.zero_point));
      automatic logic [31:0] results[N];
      if (wide) begin
        for (int unsigned i = 0; i < N / 4; i++) bytes[32*i+:32] = ramps_q[skipped/4+i][31:0];
        count = 4 * count > skipped ? smaller(4 * count - skipped, N) : 0;
      end else begin
        for (int unsigned i = 0; i < N; i++) begin
          automatic logic signed [63:0] level = 64'($signed(ramps_q[i][41:RampBits])) + zero;
          automatic logic keeps = second_mix_q[i][31:16] >= d.dropout_threshold;
          results[i] = 32'(keeps ? clamp(level, low, low + 255) : zero);
        end
        for (int unsigned i = 0; i < N; i++) bytes[8*i+:8] = results[i][7:0];
      end
      select_o  <= N'(~(~64'd0 << count[5:0]));
      address_o <= ramped_q.address;
      data_o    <= bytes;
    end

    if (valid_q[1]) begin
      automatic logic signed [63:0] half = 64'sd1 <<< (RampBits - 1);
      automatic logic signed [63:0] step = $signed(64'(d.step) << SlopeFractionBits);
      for (int unsigned i = 0; i < N; i++) begin
        automatic logic [15:0] slope = positives_q[i] != 0 ? d.positive_slope : d.negative_slope;
        automatic logic signed [63:0] ramp =
            64'($signed(values_q[i][ScaledBits-1:0])) * 64'($signed(slope)) +
            (positives_q[i] != 0 ? step + half : half);
        ramps_q[i]      = wide ? 64'(values_q[i]) : ramp;
        second_mix_q[i] = (first_mix_q[i] ^ (first_mix_q[i] >> 15)) * MaskSecondMix;
      end
      ramped_q <= scaled_q;
    end

    if (valid_q[0]) begin
      automatic logic signed [63:0] most = wide ? 2 ** 31 - 1 : 2 ** (ScaledBits - 1) - 1;
      for (int unsigned i = 0; i < N; i++) begin
        // Half up: keep one bit more than is wanted, add one, and drop that bit. The limits are
        // tested beside that addition, not after it.
        automatic logic signed [63:0] doubled = (products_q[i] <<< 1) >>> shifts_q[i][5:0];
        values_q[i]     = 32'(doubled > 2 * most ? most :
                              doubled < 2 * ~most ? ~most : (doubled + 1) >>> 1);
        positives_q[i]  = signs_q[i];
        first_mix_q[i]  = elements_q[i] * MaskFirstMix;
      end
      scaled_q <= multiplied_q;
    end

    if (valid_i) begin
      for (int unsigned i = 0; i < N; i++) begin
        automatic logic [31:0] element = row_i.key + i;
        automatic logic signed [63:0] scale = $signed(64'(scales_i[i][MultiplierBits-1:0]));
        products_q[i]  = scale * $signed(64'(sums_i[i][PartBits-1:0])) +
                         ((scale * 64'($signed(sums_i[i][31:PartBits]))) <<< PartBits);
        shifts_q[i]    = scales_i[i] >> MultiplierBits;
        signs_q[i]     = 32'($signed(sums_i[i]) > 0);
        elements_q[i]  = element ^ (element >> 16);
      end
      multiplied_q <= '{row_i.address, row_i.work.lanes, row_i.part};
    end

    valid_q <= {valid_q[1:0], valid_i};
    if (!rst_ni) begin
      valid_q  <= '0;
      select_o <= '0;
    end
  end
endmodule
