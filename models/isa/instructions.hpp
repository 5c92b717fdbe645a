// The CPU's instructions: MIPS32 release 2, integer.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace synapsex::isa {

// A group is a field whose value selects an instruction, or a further group.
// Name, lowest bit, width, the group it belongs to, its code there.
#define SYNAPSEX_INSTRUCTION_GROUPS(X)    \
  X(Opcode, 26, 6, Opcode, 0)             \
  X(Special, 0, 6, Opcode, 0x00)          \
  X(Regimm, 16, 5, Opcode, 0x01)          \
  X(Coprocessor0, 21, 5, Opcode, 0x10)    \
  X(Coprocessor2, 25, 1, Opcode, 0x12)    \
  X(Special2, 0, 6, Opcode, 0x1C)         \
  X(Special3, 0, 6, Opcode, 0x1F)         \
  X(Right, 21, 1, Special, 0x02)          \
  X(RightVariable, 6, 1, Special, 0x06)   \
  X(Shuffle, 6, 5, Special3, 0x20)        \
  X(Interrupts, 5, 1, Coprocessor0, 0x0B) \
  X(Privileged, 0, 6, Coprocessor0, 0x10) \
  X(Move2, 21, 4, Coprocessor2, 0)

// Name, mnemonic, group, code, operands (see Operand) and, for a few, further bits that are set.
#define SYNAPSEX_INSTRUCTIONS(X)             \
  X(J, "j", Opcode, 0x02, "j")               \
  X(Jal, "jal", Opcode, 0x03, "j")           \
  X(Beq, "beq", Opcode, 0x04, "stp")         \
  X(Bne, "bne", Opcode, 0x05, "stp")         \
  X(Blez, "blez", Opcode, 0x06, "sp")        \
  X(Bgtz, "bgtz", Opcode, 0x07, "sp")        \
  X(Addi, "addi", Opcode, 0x08, "tsi")       \
  X(Addiu, "addiu", Opcode, 0x09, "tsi")     \
  X(Slti, "slti", Opcode, 0x0A, "tsi")       \
  X(Sltiu, "sltiu", Opcode, 0x0B, "tsi")     \
  X(Andi, "andi", Opcode, 0x0C, "tsu")       \
  X(Ori, "ori", Opcode, 0x0D, "tsu")         \
  X(Xori, "xori", Opcode, 0x0E, "tsu")       \
  X(Lui, "lui", Opcode, 0x0F, "tu")          \
  X(Beql, "beql", Opcode, 0x14, "stp")       \
  X(Bnel, "bnel", Opcode, 0x15, "stp")       \
  X(Blezl, "blezl", Opcode, 0x16, "sp")      \
  X(Bgtzl, "bgtzl", Opcode, 0x17, "sp")      \
  X(Lb, "lb", Opcode, 0x20, "tob")           \
  X(Lh, "lh", Opcode, 0x21, "tob")           \
  X(Lwl, "lwl", Opcode, 0x22, "tob")         \
  X(Lw, "lw", Opcode, 0x23, "tob")           \
  X(Lbu, "lbu", Opcode, 0x24, "tob")         \
  X(Lhu, "lhu", Opcode, 0x25, "tob")         \
  X(Lwr, "lwr", Opcode, 0x26, "tob")         \
  X(Sb, "sb", Opcode, 0x28, "tob")           \
  X(Sh, "sh", Opcode, 0x29, "tob")           \
  X(Swl, "swl", Opcode, 0x2A, "tob")         \
  X(Sw, "sw", Opcode, 0x2B, "tob")           \
  X(Swr, "swr", Opcode, 0x2E, "tob")         \
  X(Ll, "ll", Opcode, 0x30, "tob")           \
  X(Pref, "pref", Opcode, 0x33, "hob")       \
  X(Sc, "sc", Opcode, 0x38, "tob")           \
  X(Sll, "sll", Special, 0x00, "dta")        \
  X(Srl, "srl", Right, 0, "dta")             \
  X(Rotr, "rotr", Right, 1, "dta")           \
  X(Sra, "sra", Special, 0x03, "dta")        \
  X(Sllv, "sllv", Special, 0x04, "dts")      \
  X(Srlv, "srlv", RightVariable, 0, "dts")   \
  X(Rotrv, "rotrv", RightVariable, 1, "dts") \
  X(Srav, "srav", Special, 0x07, "dts")      \
  X(Jr, "jr", Special, 0x08, "s")            \
  X(Jalr, "jalr", Special, 0x09, "ds")       \
  X(Movz, "movz", Special, 0x0A, "dst")      \
  X(Movn, "movn", Special, 0x0B, "dst")      \
  X(Syscall, "syscall", Special, 0x0C, "C")  \
  X(Break, "break", Special, 0x0D, "BQ")     \
  X(Sync, "sync", Special, 0x0F, "Y")        \
  X(Mfhi, "mfhi", Special, 0x10, "d")        \
  X(Mthi, "mthi", Special, 0x11, "s")        \
  X(Mflo, "mflo", Special, 0x12, "d")        \
  X(Mtlo, "mtlo", Special, 0x13, "s")        \
  X(Mult, "mult", Special, 0x18, "st")       \
  X(Multu, "multu", Special, 0x19, "st")     \
  X(Div, "div", Special, 0x1A, "st")         \
  X(Divu, "divu", Special, 0x1B, "st")       \
  X(Add, "add", Special, 0x20, "dst")        \
  X(Addu, "addu", Special, 0x21, "dst")      \
  X(Sub, "sub", Special, 0x22, "dst")        \
  X(Subu, "subu", Special, 0x23, "dst")      \
  X(And, "and", Special, 0x24, "dst")        \
  X(Or, "or", Special, 0x25, "dst")          \
  X(Xor, "xor", Special, 0x26, "dst")        \
  X(Nor, "nor", Special, 0x27, "dst")        \
  X(Slt, "slt", Special, 0x2A, "dst")        \
  X(Sltu, "sltu", Special, 0x2B, "dst")      \
  X(Tge, "tge", Special, 0x30, "stQ")        \
  X(Tgeu, "tgeu", Special, 0x31, "stQ")      \
  X(Tlt, "tlt", Special, 0x32, "stQ")        \
  X(Tltu, "tltu", Special, 0x33, "stQ")      \
  X(Teq, "teq", Special, 0x34, "stQ")        \
  X(Tne, "tne", Special, 0x36, "stQ")        \
  X(Bltz, "bltz", Regimm, 0x00, "sp")        \
  X(Bgez, "bgez", Regimm, 0x01, "sp")        \
  X(Bltzl, "bltzl", Regimm, 0x02, "sp")      \
  X(Bgezl, "bgezl", Regimm, 0x03, "sp")      \
  X(Tgei, "tgei", Regimm, 0x08, "si")        \
  X(Tgeiu, "tgeiu", Regimm, 0x09, "si")      \
  X(Tlti, "tlti", Regimm, 0x0A, "si")        \
  X(Tltiu, "tltiu", Regimm, 0x0B, "si")      \
  X(Teqi, "teqi", Regimm, 0x0C, "si")        \
  X(Tnei, "tnei", Regimm, 0x0E, "si")        \
  X(Bltzal, "bltzal", Regimm, 0x10, "sp")    \
  X(Bgezal, "bgezal", Regimm, 0x11, "sp")    \
  X(Bltzall, "bltzall", Regimm, 0x12, "sp")  \
  X(Bgezall, "bgezall", Regimm, 0x13, "sp")  \
  X(Synci, "synci", Regimm, 0x1F, "ob")      \
  X(Madd, "madd", Special2, 0x00, "st")      \
  X(Maddu, "maddu", Special2, 0x01, "st")    \
  X(Mul, "mul", Special2, 0x02, "dst")       \
  X(Msub, "msub", Special2, 0x04, "st")      \
  X(Msubu, "msubu", Special2, 0x05, "st")    \
  X(Clz, "clz", Special2, 0x20, "ws")        \
  X(Clo, "clo", Special2, 0x21, "ws")        \
  X(Ext, "ext", Special3, 0x00, "tsax")      \
  X(Ins, "ins", Special3, 0x04, "tsan")      \
  X(Rdhwr, "rdhwr", Special3, 0x3B, "tr")    \
  X(Wsbh, "wsbh", Shuffle, 0x02, "dt")       \
  X(Seb, "seb", Shuffle, 0x10, "dt")         \
  X(Seh, "seh", Shuffle, 0x18, "dt")         \
  X(Mfc0, "mfc0", Coprocessor0, 0x00, "trS") \
  X(Mtc0, "mtc0", Coprocessor0, 0x04, "trS") \
  X(Di, "di", Interrupts, 0, "T", 0x6000)    \
  X(Ei, "ei", Interrupts, 1, "T", 0x6000)    \
  X(Eret, "eret", Privileged, 0x18, "")      \
  X(Wait, "wait", Privileged, 0x20, "")      \
  X(Mfc2, "mfc2", Move2, 0x00, "tr")         \
  X(Mtc2, "mtc2", Move2, 0x04, "tr")         \
  X(Cop2, "cop2", Coprocessor2, 1, "f")

#define SYNAPSEX_NAME(name, ...) k##name,
enum class Group : std::uint8_t { SYNAPSEX_INSTRUCTION_GROUPS(SYNAPSEX_NAME) };
enum class Op : std::uint8_t { SYNAPSEX_INSTRUCTIONS(SYNAPSEX_NAME) kReserved };
#undef SYNAPSEX_NAME

/// The letters of an instruction's operands. One in upper case may be left out, and is then 0.
enum class Operand : char {
  kRd = 'd',
  kRs = 's',
  kRt = 't',
  kRdAndRt = 'w',  ///< one register, written in both fields
  kOptionalRt = 'T',
  kSigned = 'i',               ///< 16 bits
  kUnsigned = 'u',             ///< 16 bits
  kOffset = 'o',               ///< 16 bits, signed; written with the next operand as offset(base)
  kBase = 'b',                 ///< the register in rs
  kShift = 'a',                ///< also the position of a bit field
  kExtractSize = 'x',          ///< 1 to 32 - position
  kInsertSize = 'n',           ///< 1 to 32 - position
  kBranchTarget = 'p',         ///< an address
  kJumpTarget = 'j',           ///< an address
  kCoprocessorRegister = 'r',  ///< written $0 to $31
  kSelect = 'S',               ///< 3 bits
  kHint = 'h',                 ///< 5 bits
  kSyncType = 'Y',             ///< 5 bits
  kSyscallCode = 'C',          ///< 20 bits
  kBreakCode = 'B',            ///< 10 bits
  kTrapCode = 'Q',             ///< 10 bits
  kFunction = 'f',             ///< 25 bits
};

struct Instruction {
  Op op;
  std::string_view mnemonic;
  std::string_view operands;  ///< one Operand each, in the order written
  std::uint32_t bits;         ///< the word with every operand field clear
};

/// Indexed by Op, without kReserved.
std::span<const Instruction> instructions();
const Instruction& instruction(Op op);
/// By its lower-case mnemonic; null if there is none.
const Instruction* find_instruction(std::string_view mnemonic);

bool has_delay_slot(Op op);
/// A branch that skips its delay slot when it is not taken.
bool is_branch_likely(Op op);

/// The word for an instruction at `pc`, from its operands as they are written: register numbers,
/// values and target addresses. Throws InputError, without a position, if one does not fit.
std::uint32_t encode(Op op, std::span<const std::int64_t> operands, std::uint32_t pc = 0);
inline std::uint32_t encode(Op op, std::initializer_list<std::int64_t> operands = {},
                            std::uint32_t pc = 0) {
  return encode(op, std::span(operands), pc);
}

namespace detail {

struct GroupRow {
  int shift;
  int width;
  Group parent;
  std::uint32_t code;
};

#define SYNAPSEX_ROW(name, shift, width, parent, code) \
  GroupRow{shift, width, Group::k##parent, code},
inline constexpr std::array kGroups{SYNAPSEX_INSTRUCTION_GROUPS(SYNAPSEX_ROW)};
#undef SYNAPSEX_ROW

// For each group and code, an Op, or kFirstGroup plus a further group.
inline constexpr std::uint8_t kFirstGroup = static_cast<std::uint8_t>(Op::kReserved) + 1;
inline constexpr auto kDecodeTree = [] {
  std::array<std::array<std::uint8_t, 64>, kGroups.size()> tree{};
  for (auto& codes : tree) codes.fill(static_cast<std::uint8_t>(Op::kReserved));
  for (std::size_t group = 1; group < kGroups.size(); ++group) {
    tree[static_cast<std::size_t>(kGroups[group].parent)][kGroups[group].code] =
        kFirstGroup + group;
  }
#define SYNAPSEX_ROW(name, mnemonic, group, code, ...) \
  tree[static_cast<std::size_t>(Group::k##group)][code] = static_cast<std::uint8_t>(Op::k##name);
  SYNAPSEX_INSTRUCTIONS(SYNAPSEX_ROW)
#undef SYNAPSEX_ROW
  return tree;
}();

}  // namespace detail

/// What the CPU makes of a word. Like the CPU, it ignores fields that should be zero.
constexpr Op decode(std::uint32_t word) {
  using namespace detail;
  const auto child = [word](std::size_t group) {
    return kDecodeTree[group][word >> kGroups[group].shift & ((1U << kGroups[group].width) - 1)];
  };
  // The two common groups are chosen without a branch, which simulators would often mispredict.
  constexpr auto kSpecial = static_cast<std::size_t>(Group::kSpecial);
  const std::uint8_t first = child(0);
  const std::uint8_t second = child(kSpecial);
  std::uint8_t node = first == kFirstGroup + kSpecial ? second : first;
  while (node >= kFirstGroup) node = child(node - kFirstGroup);
  return static_cast<Op>(node);
}

/// The inverse of encode. Operands that the instruction lacks are 0.
std::array<std::int64_t, 4> decode_operands(Op op, std::uint32_t word, std::uint32_t pc = 0);

/// Text such as "lw $t0, 8($sp)". Only "nop" is an alias. A word that encode would never give is
/// written as ".word 0x...".
std::string disassemble(std::uint32_t word, std::uint32_t pc);

/// "$zero" to "$ra".
std::string_view register_name(std::uint32_t number);

}  // namespace synapsex::isa
