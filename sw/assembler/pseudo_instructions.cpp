// The pseudo-instructions of MARS and SPIM, and the wider forms of the machine instructions.
#include "models/image/boot_block.hpp"
#include "sw/assembler/expander.hpp"

namespace synapsex::assembler {
namespace {

using isa::Op;
using enum isa::Op;
using Part = Value::Part;

constexpr int kK0 = 26;
constexpr int kK1 = 27;
constexpr int kRa = 31;
constexpr std::uint32_t kHazardBarrier = 1U << 10;

/// `op d, x` stands for `op d, d, x`.
void three_operands(Expander& x, std::string_view forms = "rrx|rx") {
  x.expect(forms);
  if (x.operands.size() == 2) x.operands.insert(x.operands.begin(), Tokens(x.operands[0]));
}

/// Uses `with_immediate` when the last operand fits it.
void operate(Expander& x, int destination, int source, std::size_t last, Op op, Op with_immediate) {
  if (!x.is_register(last) && with_immediate != kReserved) {
    const bool is_signed = isa::instruction(with_immediate).operands.back() == 'i';
    if (const std::optional constant = x.immediate(x.value(last), is_signed)) {
      return x.emit(with_immediate, {destination, source, *constant});
    }
  }
  x.emit(op, {destination, source, x.in_register(last)});
}

template <Op kOp, Op kWithImmediate, bool kOnlyConstant = false>
void arithmetic(Expander& x) {
  three_operands(x, kOnlyConstant ? "rrv|rv" : "rrx|rx");
  const bool wraps = kOp == kAdd && x.out.reorder;
  operate(x, x.reg(0), x.reg(1), 2, wraps ? kAddu : kOp, wraps ? kAddiu : kWithImmediate);
}

template <Op kOp, Op kAddImmediate>
void subtract(Expander& x) {
  three_operands(x);
  const std::optional constant = x.is_register(2) ? std::nullopt : x.out.known(x.value(2));
  if (constant && -*constant == low_half(-*constant)) {
    return x.emit(kAddImmediate, {x.reg(0), x.reg(1), -*constant});
  }
  x.emit(kOp, {x.reg(0), x.reg(1), x.in_register(2)});
}

template <Op kByConstant, Op kByRegister>
void shift(Expander& x) {
  three_operands(x);
  if (x.is_register(2)) return x.emit(kByRegister, {x.reg(0), x.reg(1), x.reg(2)});
  x.emit(kByConstant, {x.reg(0), x.reg(1), x.value(2)});
}

void rotate_left(Expander& x) {
  three_operands(x);
  const std::optional amount = x.is_register(2) ? std::nullopt : x.out.known(x.value(2));
  if (amount) return x.emit(kRotr, {x.reg(0), x.reg(1), -*amount & 31});
  x.emit(kSubu, {x.temporary(), 0, x.in_register(2)});
  x.emit(kRotrv, {x.reg(0), x.reg(1), x.temporary()});
}

/// `op d, first, second` with $zero as one source.
template <Op kOp, bool kZeroFirst>
void unary(Expander& x) {
  x.expect(kOp == kAddu ? "rr" : "rr|r");
  const int source = x.reg(x.operands.size() - 1);
  x.emit(kOp, {x.reg(0), kZeroFirst ? 0 : source, kZeroFirst ? source : 0});
}

void absolute(Expander& x) {
  x.expect("rr");
  x.emit(kSra, {x.temporary(), x.reg(1), 31});
  x.emit(kXor, {x.reg(0), x.reg(1), x.temporary()});
  x.emit(kSubu, {x.reg(0), x.reg(0), x.temporary()});
}

template <Op kOp, Op kTake>
void divide(Expander& x) {
  x.expect(kTake == kMflo ? "rrx|rr" : "rrx");
  if (x.operands.size() == 2) return x.emit(kOp, {x.reg(0), x.reg(1)});
  const int divisor = x.in_register(2);
  // With $zero as its destination this is how GNU as spells the machine instruction.
  if (x.reg(0) == 0) return x.emit(kOp, {x.reg(1), divisor});
  if (x.is_register(2) || divisor == 0) x.emit(kTeq, {divisor, 0, boot::kDivideByZeroCode});
  x.emit(kOp, {x.reg(1), divisor});
  x.emit(kTake, {x.reg(0)});
}

template <Op kOp, bool kTraps>
void multiply(Expander& x) {
  three_operands(x);
  const int product = x.reg(0);
  x.emit(kOp, {x.reg(1), x.in_register(2)});
  if (kTraps) {
    x.emit(kMfhi, {x.temporary()});
    if (kOp == kMult) {
      x.emit(kMflo, {product});
      x.emit(kSra, {product, product, 31});
    }
    x.emit(kTne, {x.temporary(), kOp == kMult ? product : 0, boot::kOverflowCode});
  }
  x.emit(kMflo, {product});
}

enum Comparison { kLess, kGreaterOrEqual, kGreater, kLessOrEqual };

/// Sets `destination` to operand `first` < the next one, or > for the last two comparisons. Returns
/// whether the comparison holds when that is 0.
bool compare(Expander& x, int destination, std::size_t first, Comparison comparison, Op less) {
  const Op with_immediate = less == kSlt ? kSlti : kSltiu;
  const bool inverted = comparison == kGreaterOrEqual || comparison == kLessOrEqual;
  if (comparison <= kGreaterOrEqual) {
    operate(x, destination, x.reg(first), first + 1, less, with_immediate);
    return inverted;
  }
  const std::optional bound =
      x.is_register(first + 1) ? std::nullopt : x.out.known(x.value(first + 1));
  if (bound && *bound >= 0 && *bound < INT16_MAX) {
    x.emit(with_immediate, {destination, x.reg(first), *bound + 1});
    return !inverted;
  }
  x.emit(less, {destination, x.in_register(first + 1), x.reg(first)});
  return inverted;
}

template <Comparison kComparison, Op kLessThan>
void branch_if(Expander& x) {
  x.expect("rxl");
  const bool with_zero = x.is_register(1) ? x.reg(1) == 0 : x.out.known(x.value(1)) == 0;
  if (with_zero && kLessThan == kSlt) {
    constexpr Op kAgainstZero[] = {kBltz, kBgez, kBgtz, kBlez};
    return x.emit(kAgainstZero[kComparison], {x.reg(0), x.value(2)});
  }
  const bool inverted = compare(x, x.temporary(), 0, kComparison, kLessThan);
  x.emit(inverted ? kBeq : kBne, {x.temporary(), 0, x.value(2)});
}

template <Comparison kComparison, Op kLessThan>
void set_if(Expander& x) {
  three_operands(x);
  if (compare(x, x.reg(0), 1, kComparison, kLessThan)) x.emit(kXori, {x.reg(0), x.reg(0), 1});
}

template <bool kEqual>
void set_if_equal(Expander& x) {
  three_operands(x);
  operate(x, x.reg(0), x.reg(1), 2, kXor, kXori);
  if (kEqual) return x.emit(kSltiu, {x.reg(0), x.reg(0), 1});
  x.emit(kSltu, {x.reg(0), 0, x.reg(0)});
}

template <Op kOp>
void branch_on_equality(Expander& x) {
  x.expect("rxl");
  x.emit(kOp, {x.reg(0), x.in_register(1), x.value(2)});
}

template <Op kOp>
void branch_on_zero(Expander& x) {
  x.expect("rl");
  x.emit(kOp, {x.reg(0), 0, x.value(1)});
}

void branch(Expander& x) {
  x.expect("l");
  x.emit(kBeq, {0, 0, x.value(0)});
}

void branch_and_link(Expander& x) {
  x.expect("l");
  x.emit(kBgezal, {0, x.value(0)});
}

template <std::uint32_t kBits>
void call_register(Expander& x) {
  x.expect("r|rr");
  const Value operands[] = {x.operands.size() == 2 ? x.reg(0) : kRa, x.reg(x.operands.size() - 1)};
  x.out.instruction(kJalr, operands, kBits);
}

template <Op kOp>
void jump(Expander& x) {
  if (x.operands.empty() || !x.is_register(0)) return expand_machine_instruction(x, kOp);
  if (kOp == kJal) return call_register<0>(x);
  expand_machine_instruction(x, kJr);
}

void load_immediate(Expander& x) {
  x.expect("rv");
  x.load_constant(x.reg(0), x.value(1));
}

void load_address(Expander& x) {
  x.expect("rm");
  x.load_address(x.reg(0), x.address(1));
}

/// The operands of an access that takes two instructions.
struct Pair {
  Expander& x;
  Expander::Address at;

  Pair(Expander& expander, int reach) : x(expander) {
    x.expect("rm");
    at = x.reachable(x.address(1), reach);
  }
  void access(Op op, int data, int offset) const {
    x.emit(op, {data, at.offset.plus(offset).as(Part::kLow), at.base});
  }
};

template <Op kLeft, Op kRight>
void unaligned_word(Expander& x) {
  const Pair pair(x, 3);
  const int data = kLeft == kLwl && x.reg(0) == pair.at.base ? x.temporary() : x.reg(0);
  pair.access(kLeft, data, 3);
  pair.access(kRight, data, 0);
  if (data != x.reg(0)) x.emit(kAddu, {x.reg(0), data, 0});
}

template <Op kLoadHighByte>
void load_unaligned_half(Expander& x) {
  const Pair pair(x, 1);
  const int half = x.reg(0);
  // Whichever register is the base is loaded last.
  const bool high_first = pair.at.base != half;
  if (high_first) pair.access(kLoadHighByte, half, 1);
  pair.access(kLbu, x.temporary(), 0);
  if (!high_first) pair.access(kLoadHighByte, half, 1);
  x.emit(kSll, {half, half, 8});
  x.emit(kOr, {half, half, x.temporary()});
}

void store_unaligned_half(Expander& x) {
  const Pair pair(x, 1);
  const int half = x.reg(0);
  pair.access(kSb, half, 0);
  if (pair.at.base == half) {
    x.emit(kSrl, {x.temporary(), half, 8});
    return pair.access(kSb, x.temporary(), 1);
  }
  x.emit(kRotr, {half, half, 8});
  pair.access(kSb, half, 1);
  x.emit(kRotr, {half, half, 24});
}

template <Op kOp>
void doubleword(Expander& x) {
  const Pair pair(x, 4);
  const int first = as_register(x.operands[0]).value_or(0);
  if (first >= kRa) fail(x.operands[0][0].place, "this register has no next one to pair with");
  const int start = first == pair.at.base ? 1 : 0;
  for (const int word : {start, 1 - start}) pair.access(kOp, first + word, 4 * word);
}

template <int kShiftAmount>
void no_operation(Expander& x) {
  x.expect("");
  x.emit(kSll, {0, 0, kShiftAmount});
}

void halt(Expander& x) {
  x.expect("");
  x.out.halt();
}

void system_call(Expander& x) {
  if (x.out.section() != Section::kKernelText || !x.operands.empty()) {
    return expand_machine_instruction(x, kSyscall);
  }
  x.emit(kSw, {kK0, low_half(address_of(boot::Variable::kSavedK0)), 0});
  x.emit(kSw, {kK1, low_half(address_of(boot::Variable::kSavedK1)), 0});
  x.load_constant(kK0, boot::kHandlerCall);
  x.emit(kJalr, {kK1, kK0});
  if (!x.out.reorder) x.emit(kSll, {0, 0, 0});
}

using Expansion = void (*)(Expander&);
struct Row {
  std::string_view mnemonic;
  Expansion expand;
};

constexpr Row kRows[] = {
    {"add", arithmetic<kAdd, kAddi>},
    {"addi", arithmetic<kAdd, kAddi, true>},
    {"addu", arithmetic<kAddu, kAddiu>},
    {"addiu", arithmetic<kAddu, kAddiu, true>},
    {"and", arithmetic<kAnd, kAndi>},
    {"andi", arithmetic<kAnd, kAndi, true>},
    {"or", arithmetic<kOr, kOri>},
    {"ori", arithmetic<kOr, kOri, true>},
    {"xor", arithmetic<kXor, kXori>},
    {"xori", arithmetic<kXor, kXori, true>},
    {"slt", arithmetic<kSlt, kSlti>},
    {"slti", arithmetic<kSlt, kSlti, true>},
    {"sltu", arithmetic<kSltu, kSltiu>},
    {"sltiu", arithmetic<kSltu, kSltiu, true>},
    {"nor", arithmetic<kNor, kReserved>},
    {"mul", arithmetic<kMul, kReserved>},
    {"sub", subtract<kSub, kAddi>},
    {"subi", subtract<kSub, kAddi>},
    {"subu", subtract<kSubu, kAddiu>},
    {"subiu", subtract<kSubu, kAddiu>},
    {"sll", shift<kSll, kSllv>},
    {"sllv", shift<kSll, kSllv>},
    {"srl", shift<kSrl, kSrlv>},
    {"srlv", shift<kSrl, kSrlv>},
    {"sra", shift<kSra, kSrav>},
    {"srav", shift<kSra, kSrav>},
    {"rotr", shift<kRotr, kRotrv>},
    {"ror", shift<kRotr, kRotrv>},
    {"rol", rotate_left},
    {"move", unary<kAddu, false>},
    {"not", unary<kNor, false>},
    {"neg", unary<kSub, true>},
    {"negu", unary<kSubu, true>},
    {"abs", absolute},
    {"div", divide<kDiv, kMflo>},
    {"divu", divide<kDivu, kMflo>},
    {"rem", divide<kDiv, kMfhi>},
    {"remu", divide<kDivu, kMfhi>},
    {"mulu", multiply<kMultu, false>},
    {"mulo", multiply<kMult, true>},
    {"mulou", multiply<kMultu, true>},
    {"seq", set_if_equal<true>},
    {"sne", set_if_equal<false>},
    {"sge", set_if<kGreaterOrEqual, kSlt>},
    {"sgeu", set_if<kGreaterOrEqual, kSltu>},
    {"sgt", set_if<kGreater, kSlt>},
    {"sgtu", set_if<kGreater, kSltu>},
    {"sle", set_if<kLessOrEqual, kSlt>},
    {"sleu", set_if<kLessOrEqual, kSltu>},
    {"blt", branch_if<kLess, kSlt>},
    {"bltu", branch_if<kLess, kSltu>},
    {"bge", branch_if<kGreaterOrEqual, kSlt>},
    {"bgeu", branch_if<kGreaterOrEqual, kSltu>},
    {"bgt", branch_if<kGreater, kSlt>},
    {"bgtu", branch_if<kGreater, kSltu>},
    {"ble", branch_if<kLessOrEqual, kSlt>},
    {"bleu", branch_if<kLessOrEqual, kSltu>},
    {"beq", branch_on_equality<kBeq>},
    {"bne", branch_on_equality<kBne>},
    {"beql", branch_on_equality<kBeql>},
    {"bnel", branch_on_equality<kBnel>},
    {"beqz", branch_on_zero<kBeq>},
    {"bnez", branch_on_zero<kBne>},
    {"beqzl", branch_on_zero<kBeql>},
    {"bnezl", branch_on_zero<kBnel>},
    {"b", branch},
    {"bal", branch_and_link},
    {"j", jump<kJ>},
    {"jal", jump<kJal>},
    {"jalr", call_register<0>},
    {"jalr.hb", call_register<kHazardBarrier>},
    {"jr.hb", [](Expander& x) { expand_machine_instruction(x, kJr, kHazardBarrier); }},
    {"li", load_immediate},
    {"la", load_address},
    {"ulw", unaligned_word<kLwl, kLwr>},
    {"usw", unaligned_word<kSwl, kSwr>},
    {"ulh", load_unaligned_half<kLb>},
    {"ulhu", load_unaligned_half<kLbu>},
    {"ush", store_unaligned_half},
    {"ld", doubleword<kLw>},
    {"sd", doubleword<kSw>},
    {"nop", no_operation<0>},
    {"ssnop", no_operation<1>},
    {"ehb", no_operation<3>},
    {"halt", halt},
    {"syscall", system_call},
    {"op_neur", expand_neural_command},
};

}  // namespace

bool expand_pseudo_instruction(Expander& x) {
  for (const Row& row : kRows) {
    if (row.mnemonic != x.statement.name) continue;
    row.expand(x);
    return true;
  }
  return false;
}

std::vector<std::string_view> pseudo_mnemonics() {
  std::vector<std::string_view> names;
  for (const Row& row : kRows) names.push_back(row.mnemonic);
  return names;
}

}  // namespace synapsex::assembler
