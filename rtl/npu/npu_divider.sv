// Unsigned restoring division, a bit a cycle. The quotient must fit in QuotientBits; `done_o`
// pulses that many cycles after the start, and the divisor holds meanwhile.
module npu_divider #(
  parameter int unsigned DivisorBits  = 26,
  parameter int unsigned QuotientBits = 26
) (
  input  logic                                clk_i,
  input  logic                                rst_ni,
  input  logic                                start_i,
  input  logic [DivisorBits+QuotientBits-1:0] dividend_i,
  input  logic [DivisorBits-1:0]              divisor_i,
  output logic                                done_o,
  output logic [QuotientBits-1:0]             quotient_o
);
  logic [DivisorBits-1:0] remainder_q;
  logic [5:0]             left_q;

  always_ff @(posedge clk_i) begin
    done_o <= left_q == 1;
    if (start_i) begin
      // The dividend's low bits leave the quotient register as the quotient's bits enter it.
      {remainder_q, quotient_o} <= dividend_i;
      left_q <= 6'(QuotientBits);
    end else if (left_q != 0) begin
      automatic logic [DivisorBits:0] trial = {remainder_q, quotient_o[QuotientBits-1]};
      automatic logic                 goes = trial >= {1'b0, divisor_i};
      remainder_q <= trial[DivisorBits-1:0] - (goes ? divisor_i : '0);
      quotient_o  <= {quotient_o[QuotientBits-2:0], goes};
      left_q      <= left_q - 1;
    end
    if (!rst_ni) {done_o, left_q} <= '0;
  end
endmodule
