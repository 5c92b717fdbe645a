// The execute stage's arithmetic, branch decisions and traps. Combinational.
module cpu_execute import isa_pkg::*, cpu_pkg::*; (
  input  action_e     action_i,
  input  logic [31:0] pc_i,
  input  logic [25:0] word_i,
  input  logic [31:0] a_i,
  input  logic [31:0] b_i,

  output logic [31:0] result_o,
  output logic        writes_o,  // low for a conditional move that does not move
  output logic        taken_o,
  output logic [31:0] target_o,
  output exception_e  exception_o
);
  function automatic logic [31:0] leading_zeros(logic [31:0] value);
    logic [31:0] count = 0, rest = value;
    for (int unsigned width = 16; width != 0; width >>= 1) begin
      if (rest >> (32 - width) == 0) {count, rest} = {count | width, rest << width};
    end
    return value == 0 ? 32 : count;
  endfunction

  // Ones from bit 0 up to and including `last`.
  function automatic logic [31:0] ones_through(logic [4:0] last);
    return 32'hffffffff >> ~last;
  endfunction

  function automatic logic [31:0] insert(logic [4:0] first, logic [4:0] last);
    logic [31:0] field = ones_through(last) & (32'hffffffff << first);
    return (b_i & ~field) | ((a_i << first) & field);
  endfunction

  function automatic exception_e trap_if(logic condition);
    return condition ? ExcTrap : ExcNone;
  endfunction

  always_comb begin
    result_o    = '0;
    writes_o    = 1'b1;
    taken_o     = 1'b0;
    target_o    = '0;
    exception_o = ExcNone;

    if (unit_of(action_i) == UnitAlu) begin
      case (action_i)
        DoAdd:          result_o = a_i + b_i;
        DoSub:          result_o = a_i - b_i;
        DoAnd:          result_o = a_i & b_i;
        DoOr:           result_o = a_i | b_i;
        DoXor:          result_o = a_i ^ b_i;
        DoNor:          result_o = ~(a_i | b_i);
        DoLess:         result_o = 32'($signed(a_i) < $signed(b_i));
        DoLessUnsigned: result_o = 32'(a_i < b_i);
        DoUpper:        result_o = b_i << 16;
        DoShiftLeft:    result_o = b_i << a_i[4:0];
        DoShiftRight:   result_o = b_i >> a_i[4:0];
        DoShiftSigned:  result_o = $signed(b_i) >>> a_i[4:0];
        DoRotate:       result_o = 32'({b_i, b_i} >> a_i[4:0]);
        DoCountZeros:   result_o = leading_zeros(a_i);
        DoCountOnes:    result_o = leading_zeros(~a_i);
        DoExtract:      result_o = (a_i >> word_i[10:6]) & ones_through(word_i[15:11]);
        DoInsert:       result_o = insert(word_i[10:6], word_i[15:11]);
        DoSwapBytes:    result_o = {b_i[23:16], b_i[31:24], b_i[7:0], b_i[15:8]};
        DoExtendByte:   result_o = 32'($signed(b_i[7:0]));
        DoExtendHalf:   result_o = 32'($signed(b_i[15:0]));
        DoMoveIfZero, DoMoveUnlessZero: begin
          result_o = a_i;
          writes_o = (b_i == 0) == (action_i == DoMoveIfZero);
        end
        DoAddChecked: begin
          result_o = a_i + b_i;
          if (a_i[31] == b_i[31] && result_o[31] != a_i[31]) exception_o = ExcOverflow;
        end
        default: begin  // DoSubChecked
          result_o = a_i - b_i;
          if (a_i[31] != b_i[31] && result_o[31] != a_i[31]) exception_o = ExcOverflow;
        end
      endcase
    end else if (unit_of(action_i) == UnitBranch) begin
      result_o = pc_i + 8;
      target_o = pc_i + 4 + (32'($signed(word_i[15:0])) << 2);
      case (action_i)
        DoIfEqual:        taken_o = a_i == b_i;
        DoIfUnequal:      taken_o = a_i != b_i;
        DoIfNegative:     taken_o = a_i[31];
        DoUnlessNegative: taken_o = !a_i[31];
        DoIfPositive:     taken_o = !a_i[31] && a_i != 0;
        DoUnlessPositive: taken_o = a_i[31] || a_i == 0;
        default: begin
          taken_o  = 1'b1;
          target_o = action_i == DoJump ? {4'((pc_i + 4) >> 28), word_i, 2'b0} : a_i;
        end
      endcase
    end else if (unit_of(action_i) == UnitTrap) begin
      case (action_i)
        DoTrapEqual:           exception_o = trap_if(a_i == b_i);
        DoTrapUnequal:         exception_o = trap_if(a_i != b_i);
        DoTrapLess:            exception_o = trap_if($signed(a_i) < $signed(b_i));
        DoTrapLessUnsigned:    exception_o = trap_if(a_i < b_i);
        DoTrapAtLeast:         exception_o = trap_if($signed(a_i) >= $signed(b_i));
        DoTrapAtLeastUnsigned: exception_o = trap_if(a_i >= b_i);
        DoSyscall:             exception_o = ExcSyscall;
        DoBreak:               exception_o = ExcBreak;
        default:               exception_o = ExcReserved;
      endcase
    end
  end
endmodule
