// HI and LO, with the multiplier and the divider. A product is formed in two parts in the execute
// stage, which the memory stage joins and adds to HI and LO. A division holds the memory stage for
// 32 more cycles; one by zero leaves HI and LO alone.
module cpu_multiply import cpu_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,

  input  logic        start_i,  // an instruction of this unit moves on to the memory stage
  input  action_e     x_action_i,
  input  logic [31:0] a_i,
  input  logic [31:0] b_i,

  input  action_e     m_action_i,
  output logic        busy_o,
  output logic [31:0] result_o
);
  localparam int unsigned Split = 17;  // the widest unsigned operand of a DSP block

  logic [31:0] hi_q, lo_q;
  logic [63:0] work_q;  // a times the low bits of b, an operand, or remainder and quotient
  logic [63:Split] upper_q;  // a times the rest of b
  logic [31:0] divisor_q;
  logic [5:0]  steps_q;
  logic        negate_quotient_q, negate_remainder_q;

  function automatic logic [63:0] product();
    return work_q + {upper_q, Split'(0)};
  endfunction

  assign busy_o   = steps_q != 0;
  assign result_o = m_action_i == DoReadHi ? hi_q : m_action_i == DoReadLo ? lo_q : 32'(product());

  function automatic logic [31:0] negate_if(logic condition, logic [31:0] value);
    return condition ? -value : value;
  endfunction

  always_ff @(posedge clk_i) begin
    if (busy_o) begin
      automatic logic [32:0] difference = work_q[63:31] - 33'(divisor_q);
      work_q  <= difference[32] ? work_q << 1 : {difference[31:0], work_q[30:0], 1'b1};
      steps_q <= steps_q - 1;
    end else if (unit_of(m_action_i) == UnitMultiply) begin
      case (m_action_i)
        DoMultiply, DoMultiplyUnsigned:       {hi_q, lo_q} <= product();
        DoMultiplyAdd, DoMultiplyAddUnsigned: {hi_q, lo_q} <= {hi_q, lo_q} + product();
        DoMultiplySub, DoMultiplySubUnsigned: {hi_q, lo_q} <= {hi_q, lo_q} - product();
        DoWriteHi:                            hi_q <= work_q[31:0];
        DoWriteLo:                            lo_q <= work_q[31:0];
        DoDivide, DoDivideUnsigned:
          if (divisor_q != 0) begin
            hi_q <= negate_if(negate_remainder_q, work_q[63:32]);
            lo_q <= negate_if(negate_quotient_q, work_q[31:0]);
          end
        default: ;
      endcase
    end

    if (start_i) begin
      automatic logic is_signed = !x_action_i[0];
      automatic logic a_negative = is_signed && a_i[31];
      automatic logic b_negative = is_signed && b_i[31];
      if (x_action_i inside {DoDivide, DoDivideUnsigned}) begin
        work_q             <= 64'(negate_if(a_negative, a_i));
        divisor_q          <= negate_if(b_negative, b_i);
        steps_q            <= 32;
        negate_quotient_q  <= a_negative != b_negative;
        negate_remainder_q <= a_negative;
      end else if (x_action_i inside {DoWriteHi, DoWriteLo}) begin
        work_q <= 64'(a_i);
      end else begin
        automatic logic signed [63:0] a = 64'($signed({a_negative, a_i}));
        work_q  <= a * $signed(64'(b_i[Split-1:0]));
        upper_q <= (64 - Split)'(a * 64'($signed({b_negative, b_i[31:Split]})));
      end
    end

    if (!rst_ni) begin
      hi_q    <= '0;
      lo_q    <= '0;
      steps_q <= '0;
    end
  end
endmodule
