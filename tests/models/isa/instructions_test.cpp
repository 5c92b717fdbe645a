#include "models/isa/instructions.hpp"

#include "models/base/error.hpp"
#include "tests/support/property.hpp"

namespace synapsex::isa {
namespace {

constexpr std::uint32_t kPc = 0x00400010;

TEST_CASE("words worked out from the MIPS32 manual disassemble to their instructions") {
  const std::pair<std::uint32_t, std::string> known[] = {
      {0x00000000, "nop"},
      {0x012A4020, "add $t0, $t1, $t2"},
      {0x8FA8FFFC, "lw $t0, -4($sp)"},
      {0x1000FFFF, "beq $zero, $zero, 0x00400010"},
      {0x0C100000, "jal 0x00400000"},
      {0x00294102, "rotr $t0, $t1, 4"},
      {0x7D283900, "ext $t0, $t1, 4, 8"},
      {0x7D285904, "ins $t0, $t1, 4, 8"},
      {0x71284020, "clz $t0, $t1"},
      {0x40086800, "mfc0 $t0, $13"},
      {0x41606020, "ei"},
      {0x42000018, "eret"},
      {0x0007000D, "break 7"},
      {0x4A140000, "cop2 0x140000"},
      {0x46020800, ".word 0x46020800"},  // add.s
      {0x012A4060, ".word 0x012a4060"},  // add, with a bit set in its unused field
  };
  for (const auto& [word, text] : known) CHECK(disassemble(word, kPc) == text);
}

TEST_CASE("no two instructions share an encoding or a mnemonic") {
  for (const Instruction& row : instructions()) {
    CHECK(decode(row.bits) == row.op);
    CHECK(find_instruction(row.mnemonic) == &row);
  }
}

TEST_CASE("any word is data, or encodes back from its operands") {
  testing::check_property(
      [](std::uint32_t noise, std::uint32_t more, std::uint8_t index) {
        const std::uint32_t word =
            instructions()[index % instructions().size()].bits | (noise & more);
        if (disassemble(word, kPc).starts_with(".word")) return;
        const Op op = decode(word);
        const auto operands = decode_operands(op, word, kPc);
        RC_ASSERT(encode(op, std::span(operands).first(instruction(op).operands.size()), kPc) ==
                  word);
      },
      2000);
}

TEST_CASE("an operand that does not fit is refused, not truncated") {
  CHECK(encode(Op::kAddiu, {8, 0, -32768}) == 0x24088000);
  CHECK_THROWS_AS(encode(Op::kAddiu, {8, 0, 32768}), InputError);
  CHECK_THROWS_AS(encode(Op::kOri, {8, 0, -1}), InputError);
  CHECK_THROWS_AS(encode(Op::kSll, {8, 8, 32}), InputError);
  CHECK_THROWS_AS(encode(Op::kExt, {8, 8, 30, 3}), InputError);
  CHECK_THROWS_AS(encode(Op::kBeq, {0, 0, kPc + 4 + 0x20000}, kPc), InputError);
  CHECK_THROWS_AS(encode(Op::kJ, {0x10000000}, kPc), InputError);
  CHECK_THROWS_AS(encode(Op::kJ, {kPc + 2}, kPc), InputError);
  CHECK_THROWS_AS(encode(Op::kAdd, {8, 9}), InputError);
}

}  // namespace
}  // namespace synapsex::isa
