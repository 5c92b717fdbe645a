#include "models/isa/instructions.hpp"

#include <algorithm>

#include "models/base/error.hpp"

namespace synapsex::isa {
namespace {

using detail::GroupRow;
using detail::kGroups;

constexpr std::uint32_t bits_of(Group group, std::uint32_t code, std::uint32_t further = 0) {
  const GroupRow& row = kGroups[static_cast<std::size_t>(group)];
  return further | code << row.shift |
         (group == Group::kOpcode ? 0 : bits_of(row.parent, row.code));
}

#define SYNAPSEX_ROW(name, mnemonic, group, code, operands, ...) \
  Instruction{Op::k##name, mnemonic, operands,                   \
              bits_of(Group::k##group, code __VA_OPT__(, ) __VA_ARGS__)},
constexpr std::array kInstructions{SYNAPSEX_INSTRUCTIONS(SYNAPSEX_ROW)};
#undef SYNAPSEX_ROW

struct Field {
  int shift;
  int width;
  bool is_signed = false;
};

Field field_of(Operand operand) {
  using enum Operand;
  switch (operand) {
    case kRs:
    case kBase:
      return {21, 5};
    case kRt:
    case kOptionalRt:
    case kHint:
      return {16, 5};
    case kRd:
    case kRdAndRt:
    case kCoprocessorRegister:
    case kExtractSize:
    case kInsertSize:
      return {11, 5};
    case kShift:
    case kSyncType:
      return {6, 5};
    case kSigned:
    case kOffset:
    case kBranchTarget:
      return {0, 16, true};
    case kUnsigned:
      return {0, 16};
    case kJumpTarget:
      return {0, 26};
    case kSelect:
      return {0, 3};
    case kSyscallCode:
      return {6, 20};
    case kBreakCode:
      return {16, 10};
    case kTrapCode:
      return {6, 10};
    case kFunction:
      break;
  }
  return {0, 25};
}

constexpr std::uint32_t kJumpSegment = 0xF0000000;

/// The number that stands in the field for an operand as it is written.
std::int64_t field_value(Operand operand, std::int64_t value, std::int64_t previous,
                         std::uint32_t pc) {
  if (operand == Operand::kExtractSize || operand == Operand::kInsertSize) {
    if (value < 1 || value > 32 - previous) {
      throw InputError("a bit field at position {} has 1 to {} bits, not {}", previous,
                       32 - previous, value);
    }
    return value - 1 + (operand == Operand::kInsertSize ? previous : 0);
  }
  if (operand != Operand::kBranchTarget && operand != Operand::kJumpTarget) return value;

  const auto target = static_cast<std::uint32_t>(value);
  const std::uint32_t slot = pc + 4;
  if (target % 4 != 0) throw InputError("the target {:#x} is not a multiple of 4", target);
  if (operand == Operand::kJumpTarget) {
    if (((target ^ slot) & kJumpSegment) == 0) return (target & ~kJumpSegment) / 4;
    throw InputError("the target {:#x} is outside this jump's 256 MiB; use jr", target);
  }
  const std::int32_t words = static_cast<std::int32_t>(target - slot) / 4;
  if (words == static_cast<std::int16_t>(words)) return words;
  throw InputError("the target {:#x} is more than 128 KiB from this branch; use j", target);
}

bool is_optional(char letter) { return letter >= 'A' && letter <= 'Z'; }

std::string format_operand(Operand operand, std::int64_t value) {
  using enum Operand;
  switch (operand) {
    case kRd:
    case kRs:
    case kRt:
    case kRdAndRt:
    case kOptionalRt:
      return std::string(register_name(value));
    case kBase:
      return fmt::format("({})", register_name(value));
    case kCoprocessorRegister:
      return fmt::format("${}", value);
    case kBranchTarget:
    case kJumpTarget:
      return fmt::format("{:#010x}", value);
    case kUnsigned:
    case kFunction:
      return fmt::format("{:#x}", value);
    default:
      return fmt::format("{}", value);
  }
}

}  // namespace

std::span<const Instruction> instructions() { return kInstructions; }

const Instruction& instruction(Op op) { return kInstructions.at(static_cast<std::size_t>(op)); }

const Instruction* find_instruction(std::string_view mnemonic) {
  const auto* found = std::ranges::find(kInstructions, mnemonic, &Instruction::mnemonic);
  return found == kInstructions.end() ? nullptr : found;
}

bool has_delay_slot(Op op) {
  if (op == Op::kReserved) return false;
  return op == Op::kJr || op == Op::kJalr ||
         instruction(op).operands.find_first_of("pj") != std::string_view::npos;
}

bool is_branch_likely(Op op) {
  using enum Op;
  constexpr std::array kLikely{kBeql, kBnel, kBlezl, kBgtzl, kBltzl, kBgezl, kBltzall, kBgezall};
  return std::ranges::find(kLikely, op) != kLikely.end();
}

std::uint32_t encode(Op op, std::span<const std::int64_t> operands, std::uint32_t pc) {
  const Instruction& row = instruction(op);
  if (operands.size() > row.operands.size() ||
      !std::ranges::all_of(row.operands.substr(operands.size()), is_optional)) {
    throw InputError("{} does not take {} operands", row.mnemonic, operands.size());
  }
  std::uint32_t word = row.bits;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const auto operand = static_cast<Operand>(row.operands[i]);
    const Field field = field_of(operand);
    const std::int64_t value = field_value(operand, operands[i], i > 0 ? operands[i - 1] : 0, pc);
    const std::int64_t count = std::int64_t{1} << field.width;
    const std::int64_t lowest = field.is_signed ? -count / 2 : 0;
    if (value < lowest || value >= lowest + count) {
      throw InputError("{} is outside the range {} to {} of this operand of {}", value, lowest,
                       lowest + count - 1, row.mnemonic);
    }
    word |= (value & (count - 1)) << field.shift;
    if (operand == Operand::kRdAndRt) word |= value << field_of(Operand::kRt).shift;
  }
  return word;
}

std::array<std::int64_t, 4> decode_operands(Op op, std::uint32_t word, std::uint32_t pc) {
  std::array<std::int64_t, 4> values{};
  const std::string_view letters = instruction(op).operands;
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const auto operand = static_cast<Operand>(letters[i]);
    const Field field = field_of(operand);
    std::int64_t value = word >> field.shift & ((1U << field.width) - 1);
    if (field.is_signed) value = static_cast<std::int16_t>(value);
    if (operand == Operand::kExtractSize) value += 1;
    if (operand == Operand::kInsertSize) value += 1 - values[i - 1];
    if (operand == Operand::kBranchTarget) value = static_cast<std::uint32_t>(pc + 4 + 4 * value);
    if (operand == Operand::kJumpTarget) value = ((pc + 4) & kJumpSegment) | 4 * value;
    values[i] = value;
  }
  return values;
}

std::string disassemble(std::uint32_t word, std::uint32_t pc) {
  if (word == 0) return "nop";
  const Op op = decode(word);
  const auto as_data = [word] { return fmt::format(".word {:#010x}", word); };
  if (op == Op::kReserved) return as_data();
  const std::array values = decode_operands(op, word, pc);
  std::string_view letters = instruction(op).operands;
  const bool is_bit_field = op == Op::kExt || op == Op::kIns;
  if (is_bit_field && (values[3] < 1 || values[2] + values[3] > 32)) return as_data();
  if (encode(op, std::span(values).first(letters.size()), pc) != word) return as_data();

  while (!letters.empty() && is_optional(letters.back()) && values[letters.size() - 1] == 0) {
    letters.remove_suffix(1);
  }
  std::string text(instruction(op).mnemonic);
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const auto operand = static_cast<Operand>(letters[i]);
    if (operand != Operand::kBase) text += i == 0 ? " " : ", ";
    text += format_operand(operand, values[i]);
  }
  return text;
}

std::string_view register_name(std::uint32_t number) {
  static constexpr std::array<std::string_view, 32> kNames{
      "$zero", "$at", "$v0", "$v1", "$a0", "$a1", "$a2", "$a3", "$t0", "$t1", "$t2",
      "$t3",   "$t4", "$t5", "$t6", "$t7", "$s0", "$s1", "$s2", "$s3", "$s4", "$s5",
      "$s6",   "$s7", "$t8", "$t9", "$k0", "$k1", "$gp", "$sp", "$fp", "$ra"};
  return kNames.at(number);
}

}  // namespace synapsex::isa
