// Turns an instruction word into its control word. Combinational. Fields that should be zero are
// ignored.
module cpu_decode import isa_pkg::*, cpu_pkg::*; (
  // verilator lint_off UNUSEDSIGNAL
  input  logic [31:0] word_i,
  // verilator lint_on UNUSEDSIGNAL
  output control_t    control_o
);
  localparam control_t Reserved = {FromNone, ToNone, Plain, DoReserved};
  localparam logic [63:0] SubcodedOpcodes =
      64'd1 << OpcodeRegimm | 64'd1 << OpcodeSpecial2 | 64'd1 << OpcodeSpecial3 |
      64'd1 << OpcodeCoprocessor0 | 64'd1 << OpcodeCoprocessor2;

  // Each of these two blocks simulates as one look-up in a table.
  logic [5:0] opcode, funct;
  control_t by_opcode, by_funct;
  logic has_subcode;

  assign opcode = word_i[31:26];
  assign funct  = word_i[5:0];
  assign has_subcode = SubcodedOpcodes[opcode];

  always_comb
    case (opcode)
      OpcodeJ:     by_opcode = {FromNone, ToNone, Plain,     DoJump};
      OpcodeJal:   by_opcode = {FromNone, ToRa,   Plain,     DoJump};
      OpcodeBeq:   by_opcode = {FromBoth, ToNone, Plain,     DoIfEqual};
      OpcodeBne:   by_opcode = {FromBoth, ToNone, Plain,     DoIfUnequal};
      OpcodeBlez:  by_opcode = {FromRs,   ToNone, Plain,     DoUnlessPositive};
      OpcodeBgtz:  by_opcode = {FromRs,   ToNone, Plain,     DoIfPositive};
      OpcodeBeql:  by_opcode = {FromBoth, ToNone, Likely,    DoIfEqual};
      OpcodeBnel:  by_opcode = {FromBoth, ToNone, Likely,    DoIfUnequal};
      OpcodeBlezl: by_opcode = {FromRs,   ToNone, Likely,    DoUnlessPositive};
      OpcodeBgtzl: by_opcode = {FromRs,   ToNone, Likely,    DoIfPositive};
      OpcodeAddi:  by_opcode = {FromRs,   ToRt,   SignedB,   DoAddChecked};
      OpcodeAddiu: by_opcode = {FromRs,   ToRt,   SignedB,   DoAdd};
      OpcodeSlti:  by_opcode = {FromRs,   ToRt,   SignedB,   DoLess};
      OpcodeSltiu: by_opcode = {FromRs,   ToRt,   SignedB,   DoLessUnsigned};
      OpcodeAndi:  by_opcode = {FromRs,   ToRt,   UnsignedB, DoAnd};
      OpcodeOri:   by_opcode = {FromRs,   ToRt,   UnsignedB, DoOr};
      OpcodeXori:  by_opcode = {FromRs,   ToRt,   UnsignedB, DoXor};
      OpcodeLui:   by_opcode = {FromNone, ToRt,   UnsignedB, DoUpper};
      OpcodeLb:    by_opcode = {FromRs,   ToRt,   Plain,     DoLoadByte};
      OpcodeLbu:   by_opcode = {FromRs,   ToRt,   Plain,     DoLoadByteUnsigned};
      OpcodeLh:    by_opcode = {FromRs,   ToRt,   Plain,     DoLoadHalf};
      OpcodeLhu:   by_opcode = {FromRs,   ToRt,   Plain,     DoLoadHalfUnsigned};
      OpcodeLw:    by_opcode = {FromRs,   ToRt,   Plain,     DoLoadWord};
      OpcodeLwl:   by_opcode = {FromBoth, ToRt,   Plain,     DoLoadLeft};
      OpcodeLwr:   by_opcode = {FromBoth, ToRt,   Plain,     DoLoadRight};
      OpcodeLl:    by_opcode = {FromRs,   ToRt,   Plain,     DoLoadLinked};
      OpcodeSb:    by_opcode = {FromBoth, ToNone, Plain,     DoStoreByte};
      OpcodeSh:    by_opcode = {FromBoth, ToNone, Plain,     DoStoreHalf};
      OpcodeSw:    by_opcode = {FromBoth, ToNone, Plain,     DoStoreWord};
      OpcodeSwl:   by_opcode = {FromBoth, ToNone, Plain,     DoStoreLeft};
      OpcodeSwr:   by_opcode = {FromBoth, ToNone, Plain,     DoStoreRight};
      OpcodeSc:    by_opcode = {FromBoth, ToRt,   Plain,     DoStoreConditional};
      OpcodePref:  by_opcode = {FromNone, ToNone, Plain,     DoNothing};
      default:     by_opcode = Reserved;
    endcase

  always_comb
    case (funct)
      SpecialSll:           by_funct = {FromRt,   ToRd,   ShiftA,    DoShiftLeft};
      SpecialRight:         by_funct = {FromRt,   ToRd,   ShiftA,    DoShiftRight};
      SpecialSra:           by_funct = {FromRt,   ToRd,   ShiftA,    DoShiftSigned};
      SpecialSllv:          by_funct = {FromBoth, ToRd,   Plain,     DoShiftLeft};
      SpecialRightVariable: by_funct = {FromBoth, ToRd,   Plain,     DoShiftRight};
      SpecialSrav:          by_funct = {FromBoth, ToRd,   Plain,     DoShiftSigned};
      SpecialJr:            by_funct = {FromRs,   ToNone, Plain,     DoJumpRegister};
      SpecialJalr:          by_funct = {FromRs,   ToRd,   Plain,     DoJumpRegister};
      SpecialMovz:          by_funct = {FromBoth, ToRd,   Plain,     DoMoveIfZero};
      SpecialMovn:          by_funct = {FromBoth, ToRd,   Plain,     DoMoveUnlessZero};
      SpecialSyscall:       by_funct = {FromNone, ToNone, Plain,     DoSyscall};
      SpecialBreak:         by_funct = {FromNone, ToNone, Plain,     DoBreak};
      SpecialSync:          by_funct = {FromNone, ToNone, Plain,     DoNothing};
      SpecialMfhi:          by_funct = {FromNone, ToRd,   Plain,     DoReadHi};
      SpecialMflo:          by_funct = {FromNone, ToRd,   Plain,     DoReadLo};
      SpecialMthi:          by_funct = {FromRs,   ToNone, Plain,     DoWriteHi};
      SpecialMtlo:          by_funct = {FromRs,   ToNone, Plain,     DoWriteLo};
      SpecialMult:          by_funct = {FromBoth, ToNone, Plain,     DoMultiply};
      SpecialMultu:         by_funct = {FromBoth, ToNone, Plain,     DoMultiplyUnsigned};
      SpecialDiv:           by_funct = {FromBoth, ToNone, Plain,     DoDivide};
      SpecialDivu:          by_funct = {FromBoth, ToNone, Plain,     DoDivideUnsigned};
      SpecialAdd:           by_funct = {FromBoth, ToRd,   Plain,     DoAddChecked};
      SpecialAddu:          by_funct = {FromBoth, ToRd,   Plain,     DoAdd};
      SpecialSub:           by_funct = {FromBoth, ToRd,   Plain,     DoSubChecked};
      SpecialSubu:          by_funct = {FromBoth, ToRd,   Plain,     DoSub};
      SpecialAnd:           by_funct = {FromBoth, ToRd,   Plain,     DoAnd};
      SpecialOr:            by_funct = {FromBoth, ToRd,   Plain,     DoOr};
      SpecialXor:           by_funct = {FromBoth, ToRd,   Plain,     DoXor};
      SpecialNor:           by_funct = {FromBoth, ToRd,   Plain,     DoNor};
      SpecialSlt:           by_funct = {FromBoth, ToRd,   Plain,     DoLess};
      SpecialSltu:          by_funct = {FromBoth, ToRd,   Plain,     DoLessUnsigned};
      SpecialTge:           by_funct = {FromBoth, ToNone, Plain,     DoTrapAtLeast};
      SpecialTgeu:          by_funct = {FromBoth, ToNone, Plain,     DoTrapAtLeastUnsigned};
      SpecialTlt:           by_funct = {FromBoth, ToNone, Plain,     DoTrapLess};
      SpecialTltu:          by_funct = {FromBoth, ToNone, Plain,     DoTrapLessUnsigned};
      SpecialTeq:           by_funct = {FromBoth, ToNone, Plain,     DoTrapEqual};
      SpecialTne:           by_funct = {FromBoth, ToNone, Plain,     DoTrapUnequal};
      default:              by_funct = Reserved;
    endcase

  function automatic control_t regimm(logic [4:0] code);
    case (code)
      RegimmBltz:    regimm = {FromRs,   ToNone, Plain,     DoIfNegative};
      RegimmBgez:    regimm = {FromRs,   ToNone, Plain,     DoUnlessNegative};
      RegimmBltzl:   regimm = {FromRs,   ToNone, Likely,    DoIfNegative};
      RegimmBgezl:   regimm = {FromRs,   ToNone, Likely,    DoUnlessNegative};
      RegimmBltzal:  regimm = {FromRs,   ToRa,   Plain,     DoIfNegative};
      RegimmBgezal:  regimm = {FromRs,   ToRa,   Plain,     DoUnlessNegative};
      RegimmBltzall: regimm = {FromRs,   ToRa,   Likely,    DoIfNegative};
      RegimmBgezall: regimm = {FromRs,   ToRa,   Likely,    DoUnlessNegative};
      RegimmTgei:    regimm = {FromRs,   ToNone, SignedB,   DoTrapAtLeast};
      RegimmTgeiu:   regimm = {FromRs,   ToNone, SignedB,   DoTrapAtLeastUnsigned};
      RegimmTlti:    regimm = {FromRs,   ToNone, SignedB,   DoTrapLess};
      RegimmTltiu:   regimm = {FromRs,   ToNone, SignedB,   DoTrapLessUnsigned};
      RegimmTeqi:    regimm = {FromRs,   ToNone, SignedB,   DoTrapEqual};
      RegimmTnei:    regimm = {FromRs,   ToNone, SignedB,   DoTrapUnequal};
      RegimmSynci:   regimm = {FromNone, ToNone, Plain,     DoNothing};
      default:       regimm = Reserved;
    endcase
  endfunction

  function automatic control_t special2(logic [5:0] code);
    case (code)
      Special2Mul:   special2 = {FromBoth, ToRd,   Plain,     DoMultiply};
      Special2Madd:  special2 = {FromBoth, ToNone, Plain,     DoMultiplyAdd};
      Special2Maddu: special2 = {FromBoth, ToNone, Plain,     DoMultiplyAddUnsigned};
      Special2Msub:  special2 = {FromBoth, ToNone, Plain,     DoMultiplySub};
      Special2Msubu: special2 = {FromBoth, ToNone, Plain,     DoMultiplySubUnsigned};
      Special2Clz:   special2 = {FromRs,   ToRd,   Plain,     DoCountZeros};
      Special2Clo:   special2 = {FromRs,   ToRd,   Plain,     DoCountOnes};
      default:       special2 = Reserved;
    endcase
  endfunction

  function automatic control_t shuffle(logic [4:0] code);
    case (code)
      ShuffleWsbh: shuffle = {FromRt,   ToRd,   Plain,     DoSwapBytes};
      ShuffleSeb:  shuffle = {FromRt,   ToRd,   Plain,     DoExtendByte};
      ShuffleSeh:  shuffle = {FromRt,   ToRd,   Plain,     DoExtendHalf};
      default:     shuffle = Reserved;
    endcase
  endfunction

  function automatic control_t special3(logic [5:0] code);
    case (code)
      Special3Ext:   special3 = {FromRs,   ToRt,   Plain,     DoExtract};
      Special3Ins:   special3 = {FromBoth, ToRt,   Plain,     DoInsert};
      Special3Rdhwr: special3 = {FromNone, ToRt,   Plain,     DoReadHardware};
      Special3Shuffle: special3 = shuffle(word_i[10:6]);
      default:       special3 = Reserved;
    endcase
  endfunction

  function automatic control_t privileged(logic [5:0] code);
    case (code)
      PrivilegedEret: privileged = {FromNone, ToNone, Plain,     DoReturn};
      PrivilegedWait: privileged = {FromNone, ToNone, Plain,     DoWait};
      default:        privileged = Reserved;
    endcase
  endfunction

  function automatic control_t coprocessor0(logic [4:0] code);
    case (code)
      Coprocessor0Mfc0: coprocessor0 = {FromNone, ToRt,   Plain,     DoReadCp0};
      Coprocessor0Mtc0: coprocessor0 = {FromRt,   ToNone, Plain,     DoWriteCp0};
      Coprocessor0Privileged: coprocessor0 = privileged(funct);
      Coprocessor0Interrupts:
        coprocessor0 = {FromNone, ToRt, Plain, word_i[5] == InterruptsEi ? DoEnable : DoDisable};
      default:          coprocessor0 = Reserved;
    endcase
  endfunction

  function automatic control_t coprocessor2(logic [4:0] code);
    if (code[4] == Coprocessor2Cop2) coprocessor2 = {FromNone, ToNone, Plain, DoCommandNpu};
    else case (code[3:0])
      Move2Mfc2: coprocessor2 = {FromNone, ToRt,   Plain,     DoLoadNpu};
      Move2Mtc2: coprocessor2 = {FromRt,   ToNone, Plain,     DoStoreNpu};
      default:   coprocessor2 = Reserved;
    endcase
  endfunction

  always_comb begin
    control_o = opcode == OpcodeSpecial ? by_funct : by_opcode;
    if (control_o.action == DoShiftRight) begin
      if (funct == SpecialRight ? word_i[21] == RightRotr : word_i[6] == RightVariableRotrv)
        control_o.action = DoRotate;
    end
    if (has_subcode) begin
      case (opcode)
        OpcodeRegimm:       control_o = regimm(word_i[20:16]);
        OpcodeSpecial2:     control_o = special2(funct);
        OpcodeSpecial3:     control_o = special3(funct);
        OpcodeCoprocessor0: control_o = coprocessor0(word_i[25:21]);
        default:            control_o = coprocessor2(word_i[25:21]);
      endcase
    end
  end
endmodule
