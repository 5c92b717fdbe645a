// Turns each class's totals into its mean and variance over the passes, writes them to the
// scratchpad, and finds the class with the largest mean. Equal means go to the larger logit, and
// then to the lower class. `totals_i` follows `class_o` by one cycle.
module npu_summary import npu_pkg::*, npu_types_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        start_i,
  input  logic [10:0] classes_i,
  input  logic [12:0] passes_i,
  input  logic [31:0] destination_i,
  output logic [9:0]  class_o,
  input  totals_t     totals_i,
  output logic        done_o,
  output logic        write_o,
  output logic [31:0] write_address_o,
  output logic [31:0] write_data_o,
  output logic [9:0]  argmax_o
);
  localparam int unsigned MeanBits = ProbabilityBits + 1;
  localparam int unsigned VarianceBits = 2 * ProbabilityBits - 1;

  typedef enum logic [2:0] {Idle, Read, Rank, Multiply, Subtract, Divide} state_e;

  state_e      state_q;
  logic [79:0] best_q;
  logic [25:0] passes_squared_q;
  logic [47:0] squares_q;
  logic [28:0] sum_q;
  logic [56:0] scaled_squares_q, sum_squared_q;
  logic        mean_ready, variance_ready;
  logic [MeanBits-1:0]     mean;
  logic [VarianceBits-1:0] variance;

  npu_divider #(.DivisorBits(13), .QuotientBits(MeanBits)) u_mean (
    .clk_i, .rst_ni, .start_i(state_q == Subtract),
    .dividend_i(totals_i.probabilities[29:0] + 30'(passes_i[12:1])), .divisor_i(passes_i),
    .done_o(mean_ready), .quotient_o(mean)
  );
  npu_divider #(.DivisorBits(26), .QuotientBits(VarianceBits)) u_variance (
    .clk_i, .rst_ni, .start_i(state_q == Subtract), .dividend_i(scaled_squares_q - sum_squared_q),
    .divisor_i(passes_squared_q), .done_o(variance_ready), .quotient_o(variance)
  );

  function automatic logic [56:0] times_passes(logic [47:0] value);
    automatic logic [56:0] passes = 57'(passes_i);
    return ((57'(value[47:2*PartBits]) * passes) << 2 * PartBits |
            57'(value[PartBits-1:0]) * passes) +
           ((57'(value[PartBits+:PartBits]) * passes) << PartBits);
  endfunction

  always_ff @(posedge clk_i) begin
    {done_o, write_o} <= '0;
    case (state_q)
      Idle:
        if (start_i) begin
          class_o          <= '0;
          passes_squared_q <= 26'(passes_i) * 26'(passes_i);
          state_q          <= Read;
        end
      Read: state_q <= Rank;
      Rank: begin
        // Flipping the sign bit orders signed logits as unsigned numbers.
        automatic logic [79:0] rank = {totals_i.probabilities, totals_i.logits ^ (48'd1 << 47)};
        if (class_o == 0 || rank > best_q) begin
          best_q   <= rank;
          argmax_o <= class_o;
        end
        squares_q <= totals_i.squares;
        sum_q     <= totals_i.probabilities[28:0];
        state_q   <= Multiply;
      end
      Multiply: begin
        scaled_squares_q <= times_passes(squares_q);
        sum_squared_q    <= 57'(square(30'(sum_q)));
        state_q          <= Subtract;
      end
      Subtract: state_q <= Divide;
      default: begin
        automatic logic last = 11'(class_o) + 1 == classes_i;
        write_o         <= mean_ready || variance_ready;
        write_data_o    <= mean_ready ? 32'(mean) : 32'(variance);
        write_address_o <= destination_i + 4 * (32'(class_o) + (mean_ready ? 0 : 32'(classes_i)));
        if (variance_ready) begin
          class_o <= class_o + 1;
          done_o  <= last;
          state_q <= last ? Idle : Read;
        end
      end
    endcase
    if (!rst_ni) begin
      {done_o, write_o, argmax_o} <= '0;
      state_q <= Idle;
    end
  end
endmodule
