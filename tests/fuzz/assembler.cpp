// Source text to an image. What assembles must also come back whole from its ELF file.
#include <algorithm>

#include "models/base/text.hpp"
#include "models/isa/instructions.hpp"
#include "sw/assembler/elf.hpp"
#include "sw/assembler/lexer.hpp"
#include "tests/fuzz/programs.hpp"

namespace synapsex::fuzz {
namespace {

/// What the examples leave out.
constexpr const char* kRarities = R"(.include "included.asm"
.macro twice(%r, %n)
again: addi %r, %r, %n * SIZE
  blt %r, 0x12345, again
.end_macro
.macro plain a
  ulw $t10, \a($sp)
.endm
.globl main
.extern far 8
.comm pool, 16
.lcomm own 4
span = 1f - main
.equ MASK, ~(1 << 3) & 0b1111 | 'a' % 7
main: twice($t0, 1 + 2)
  plain 70000
  .set push
  .set noreorder
1: bnel $t1, $zero, 1b
  lui $t2, %hi(table)
  .set pop
  rol $t3, $t11, 5
  mulo $t4, $t5, MASK
  rem $t4, $t5, $t6
  sd $t4, table+4($t1)
  sge $t4, $t5, span
  jal other
1: ush $t1, %lo(.)($t2)
.ktext 0x80000180
  mfc0 $k0, $13
  eret
.section .rodata
table: .word main : 3, 1 -2
  .half 0 : 4
  .balign 8
  .ascii "a\x41\101\n", "b"
.data 0x50000000
  .space 5000
  .org 0x50002000
  .byte 1
)"
                                  "\f.globl other\nother: jr $ra\n";

/// Each word of the examples and each machine mnemonic, once.
std::vector<std::string> vocabulary() {
  std::vector<std::string> words;
  for (const std::string& seed : seeds()) {
    for (const std::string& line : split_lines(seed)) {
      for (const assembler::Token& token : assembler::lex(line)) {
        if (token.kind != assembler::TokenKind::kComment) words.emplace_back(token.text);
      }
    }
  }
  for (const isa::Instruction& row : isa::instructions()) words.emplace_back(row.mnemonic);
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

}  // namespace

std::vector<std::string> seeds() {
  std::vector<std::string> programs = read_samples("asm", ".asm");
  programs.emplace_back(kRarities);
  return programs;
}

void test(std::string_view input) {
  const Image image = image_of(input);
  const auto is_huge = [](const Segment& segment) { return segment.bytes.size() > 1U << 20; };
  if (std::ranges::any_of(image.segments, is_huge)) return;  // copying it only takes time
  const std::string file = assembler::write_elf(image);
  const auto same = [](const Segment& a, const Segment& b) {
    return a.address == b.address && a.bytes == b.bytes && a.zero_bytes == b.zero_bytes;
  };
  require_no_refusal("the ELF file holds the program", [&] {
    const Image read = assembler::read_elf(file, "program.elf");
    return read.entry == image.entry && std::ranges::equal(read.segments, image.segments, same);
  });
}

void mutate(std::string& input, Random& random) {
  static const std::vector<std::string> kWords = vocabulary();
  if (random.chance(0.25F)) return change_number(input, random);
  if (random.chance(0.35F)) return change_piece(input, "\n", random);
  constexpr std::string_view kGaps = " \t\n,()";
  const std::size_t start = input.find_last_of(kGaps, random.below(input.size())) + 1;
  const std::size_t length = random.chance(0.7F) ? input.find_first_of(kGaps, start) - start : 0;
  input.replace(start, length, random.pick(kWords) + (length == 0 ? " " : ""));
}

}  // namespace synapsex::fuzz
