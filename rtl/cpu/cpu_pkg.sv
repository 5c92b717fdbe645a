// The control word that the decoder gives each instruction.
package cpu_pkg;
  // The results of the last four are known only in the memory stage.
  typedef enum logic [2:0] {
    UnitNone,
    UnitAlu,
    UnitBranch,
    UnitTrap,
    UnitLoad,
    UnitStore,
    UnitMultiply,
    UnitSystem
  } unit_e;

  // The top three bits name the unit that carries the action out.
  typedef enum logic [7:0] {
    DoNothing = {UnitNone, 5'd0},

    DoAdd = {UnitAlu, 5'd0}, DoSub, DoAddChecked, DoSubChecked, DoAnd, DoOr, DoXor, DoNor,
    DoLess, DoLessUnsigned, DoUpper, DoMoveIfZero, DoShiftLeft, DoShiftRight, DoShiftSigned,
    DoRotate, DoMoveUnlessZero, DoCountZeros, DoCountOnes, DoExtract, DoInsert, DoSwapBytes,
    DoExtendByte, DoExtendHalf,

    DoIfEqual = {UnitBranch, 5'd0}, DoIfUnequal, DoIfNegative, DoUnlessNegative, DoIfPositive,
    DoUnlessPositive, DoJump, DoJumpRegister,

    DoTrapEqual = {UnitTrap, 5'd0}, DoTrapUnequal, DoTrapLess, DoTrapLessUnsigned, DoTrapAtLeast,
    DoTrapAtLeastUnsigned, DoSyscall, DoBreak, DoReserved,

    DoLoadWord = {UnitLoad, 5'd0}, DoLoadByte, DoLoadByteUnsigned, DoLoadHalf, DoLoadHalfUnsigned,
    DoLoadLeft, DoLoadRight, DoLoadLinked, DoLoadNpu,

    DoStoreWord = {UnitStore, 5'd0}, DoStoreByte, DoStoreHalf, DoStoreLeft, DoStoreRight,
    DoStoreConditional, DoStoreNpu, DoCommandNpu,

    // Bit 0 marks the unsigned ones.
    DoMultiply = {UnitMultiply, 5'd0}, DoMultiplyUnsigned, DoMultiplyAdd, DoMultiplyAddUnsigned,
    DoMultiplySub, DoMultiplySubUnsigned, DoDivide, DoDivideUnsigned, DoReadHi, DoReadLo,
    DoWriteHi, DoWriteLo,

    DoReadCp0 = {UnitSystem, 5'd0}, DoWriteCp0, DoDisable, DoEnable, DoReturn, DoWait,
    DoReadHardware
  } action_e;

  // The registers that an instruction must wait for.
  typedef enum logic [1:0] {FromNone, FromRs, FromRt, FromBoth} sources_e;

  typedef enum logic [1:0] {ToNone, ToRd, ToRt, ToRa} destination_e;

  // Operand a is rs and operand b is rt, unless the form puts a field of the word in its place.
  typedef enum logic [2:0] {
    Plain,
    SignedB,
    UnsignedB,
    ShiftA,
    Likely  // a branch that skips its delay slot unless it is taken
  } form_e;

  typedef struct packed {
    sources_e     sources;
    destination_e destination;
    form_e        form;
    action_e      action;
  } control_t;

  function automatic unit_e unit_of(action_e action);
    return unit_e'(action >> 5);
  endfunction
endpackage
