// What programs mean: pseudo-instructions, system calls, handlers and faults.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <fstream>

#include "models/base/random.hpp"
#include "sw/jobs/machine.hpp"
#include "tests/support/property.hpp"
#include "tests/support/shell.hpp"

using namespace synapsex;
using U = std::uint32_t;

namespace {

struct Result : jobs::Outcome {
  std::string console;
};

Result run(const std::string& source, const std::string& input = "") {
  static const testing::Shell kShell;
  static jobs::Machine machine({.engine = "lockstep"});
  std::ofstream(kShell.path("p.asm")) << source;
  const Image image = jobs::load_program({kShell.path("p.asm")});
  std::string console;
  std::size_t next = 0;
  machine.load(image);
  machine.engine().set_console({[&] { return next < input.size() ? input[next++] : -1; },
                                [&](char byte, bool) { console += byte; }});
  const jobs::Outcome outcome = machine.run({}, 200'000);
  return {outcome, console};
}

std::string call(int number, const std::string& first = "0", const std::string& second = "0") {
  return fmt::format("add $a0, $0, {}\nadd $a1, $0, {}\nli $v0, {}\nsyscall\n", first, second,
                     number);
}

U edgy(Random& random) {
  const U edges[] = {0,       1,          0x7FFF,     0x8000,     0xFFFF,
                     0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFF8000, ~0U};
  return random.chance(0.2F) ? random.word() : random.pick(edges) + random.between(-1, 1);
}

}  // namespace

TEST_CASE("operations take any register or 32-bit constant, and compute what C++ does") {
  using Operation = U (*)(U, U);
#define OF(expression)                       \
  [](U a, U b) -> U {                        \
    [[maybe_unused]] const int x = a, y = b; \
    return expression;                       \
  }
  static const std::pair<std::string, Operation> kOperations[] = {
      {"add", OF(a + b)},
      {"addu", OF(a + b)},
      {"subu", OF(a - b)},
      {"and", OF(a & b)},
      {"or", OF(a | b)},
      {"xor", OF(a ^ b)},
      {"nor", OF(~(a | b))},
      {"mul", OF(a * b)},
      {"mulu", OF(a * b)},
      {"slt", OF(x < y)},
      {"sltu", OF(a < b)},
      {"sle", OF(x <= y)},
      {"sleu", OF(a <= b)},
      {"sgt", OF(x > y)},
      {"sgtu", OF(a > b)},
      {"sge", OF(x >= y)},
      {"sgeu", OF(a >= b)},
      {"seq", OF(a == b)},
      {"sne", OF(a != b)},
      {"blt", OF(x < y)},
      {"bltu", OF(a < b)},
      {"ble", OF(x <= y)},
      {"bleu", OF(a <= b)},
      {"bgt", OF(x > y)},
      {"bgtu", OF(a > b)},
      {"bge", OF(x >= y)},
      {"bgeu", OF(a >= b)},
      {"beq", OF(a == b)},
      {"bne", OF(a != b)},
      {"addi", OF(a + b)},
      {"andi", OF(a & b)},
      {"ori", OF(a | b)},
      {"xori", OF(a ^ b)},
      {"slti", OF(x < y)},
      {"sltiu", OF(a < b)},
      {"divu", OF(a / b)},
      {"remu", OF(a % b)},
      {"div", OF(std::int64_t{x} / y)},
      {"rem", OF(std::int64_t{x} % y)},
      {"rol", OF(std::rotl(a, y & 31))}};
#undef OF
  testing::check_property(
      [](std::uint64_t seed) {
        Random random(seed);
        std::string source;
        std::string expected;
        for (const auto& [name, operation] : kOperations) {
          const U a = edgy(random);
          const U b = edgy(random);
          if (b == 0 && (name.starts_with("div") || name.starts_with("rem"))) continue;
          const bool constant = name.ends_with('i') || name == "sltiu" || random.chance(0.6F);
          const std::string last = !constant             ? "$t1"
                                   : random.chance(0.5F) ? fmt::format("{:#x}", b)
                                                         : std::to_string(static_cast<int>(b));
          const std::string result = fmt::format("$t{}", name[0] == 'b' ? 2 : random.below(3));
          source += fmt::format("li $t0, {}\nli $t1, {}\n", a, b);
          source += name[0] == 'b'
                        ? fmt::format("li $t2, 1\n{} $t0, {}, 1f\nli $t2, 0\n1:\n", name, last)
                        : fmt::format("{} {}, $t0, {}\n", name, result, last);
          source += call(34, result);
          expected += fmt::format("{:#010x}", operation(a, b));
        }
        RC_ASSERT(run(source).console == expected);
      },
      60);
}

TEST_CASE("filling delay slots leaves the result of any program as it was") {
  testing::check_property(
      [](std::uint64_t seed) {
        Random random(seed);
        const auto reg = [&random] { return random.pick(std::array{"$t0", "$t1", "$t10", "$at"}); };
        std::string filled;
        std::string plain;  // a label on every line pins it in place
        for (int line = 0; line < 60; ++line) {
          const std::array choices{
              fmt::format("add {}, {}, {}", reg(), reg(), edgy(random)),
              fmt::format("xor {}, {}, {}", reg(), reg(), reg()),
              fmt::format("movn {}, {}, {}", reg(), reg(), reg()),
              fmt::format("sw {}, 0x10010000", reg()),
              fmt::format("lw {}, 0x10010000", reg()),
              fmt::format("blt {}, {}, 1f\nadd $t9, $t9, {}\n1:", reg(), reg(), line),
              fmt::format("beq {}, {}, 1f\nxor $t9, $t9, {}\n1:", reg(), edgy(random), reg())};
          const std::string statement = random.pick(choices) + '\n';
          filled += statement;
          plain += "2: " + statement;
        }
        RC_ASSERT(run(filled).registers.gpr == run(plain).registers.gpr);
      },
      40);
}

TEST_CASE("a program starts with MARS's registers, and halts at its end or before its data") {
  std::array<U, 32> start{};
  start[28] = 0x10008000;
  start[29] = 0x7FFFEFFC;
  CHECK(run("nop").registers.gpr == start);
  CHECK(run("lw $t9, x\nx: .word 0xffffffff").result() == 0xFFFFFFFF);
  CHECK(run("li $t0, 4\nsw $t0, b($t0)\nlw $t9, b+4\nb: .space 8").result() == 4);
  CHECK(run("li $t9, 1\nmain: addi $t9, $t9, 2\njr $ra").result() == 2);
}

TEST_CASE("a system call changes only its result registers") {
  for (const int number :
       {1, 4, 5, 8, 9, 11, 12, 14, 15, 30, 32, 34, 35, 36, 40, 41, 42, 4003, 4004}) {
    std::string source;
    for (int reg = 1; reg < 32; ++reg) source += fmt::format("li ${0}, {0} * 1000\n", reg);
    source += fmt::format("mthi $t0\nmtlo $t1\nli $a0, {}\nli $a1, 8\nli $v0, {}\n",
                          number == 9 ? 8 : 0x10010000, number);
    const isa::Registers before = run(source).registers;
    const Result after = run(source + "syscall", "12\n");
    INFO(number);
    CHECK(after.ending == jobs::Ending::kExit);
    std::array expected = before.gpr;
    const auto changes = [&](int reg, std::initializer_list<int> calls) {
      if (std::ranges::count(calls, number) > 0) expected[reg] = after.registers.gpr[reg];
    };
    changes(2, {5, 9, 12, 14, 15, 4003, 4004});
    changes(4, {30, 41, 42});
    changes(5, {30});
    changes(7, {4003, 4004});
    CHECK(after.registers.gpr == expected);
    CHECK(after.registers.hi == before.hi);
    CHECK(after.registers.lo == before.lo);
  }
}

TEST_CASE("the calls that SPIM lacks do what MARS's do") {
  CHECK(run(call(1, "0x80000000") + call(36, "-1") + call(34, "0xbeef") + call(35, "5")).console ==
        "-2147483648"
        "4294967295"
        "0x0000beef" +
            std::string(29, '0') + "101");
  CHECK(run(call(17, "7")).exit_code == 7);
  CHECK(run(call(9, "5") + call(9, "4")).registers.gpr[2] == 0x10040008);
  CHECK(run(call(32, "1500") + call(30)).registers.gpr[4] == 1500);
  // From java.util.Random(42): nextInt(), nextInt(100), nextInt(64).
  const std::string show = "li $v0, 1\nsyscall\n" + call(11, "' '");
  CHECK(run(call(40, "3", "42") + call(41, "3") + show + call(41, "4") + call(42, "3", "100") +
            show + call(42, "3", "64") + show)
            .console == "-1170105035 63 43 ");
}

TEST_CASE("input is read as people type it, and its end never hangs") {
  const std::string echo = call(5) + call(1, "$v0") + call(11, "','");
  CHECK(run(echo + echo + echo + echo, "  +12 \r\n\r\n-2147483648\n7").console ==
        "12,-2147483648,7,0,");
  for (const char* bad : {"twelve\n", "2147483648\n", "99999999999\n", "1.5\n", "-\n"}) {
    CHECK_CONTAINS(run(echo, bad).message, "not one 32-bit integer");
  }
  CHECK(run(call(8, "0x10010000", "4") + call(4, "0x10010000"), "abcdef").console == "abc");
  CHECK_CONTAINS(run("x: " + call(5) + "b x").message, "past the end of its input");
}

TEST_CASE("a handler at 0x80000180 can print, and skip the instruction that faulted") {
  const Result result =
      run("li $k0, 5\nlw $t0, 1($zero)\nj next\nnext: teq $0, $0\nli $t9, 9\n.kdata\nsaid: .asciiz "
          "\" caught \"\n"
          ".ktext 0x80000180\n" +
          call(1, "$k0") + call(4, "said") + "mfc0 $k1, $13\nsrl $k1, $k1, 2\n" + call(1, "$k1") +
          "mfc0 $k1, $14\naddi $k1, $k1, 4\nmtc0 $k1, $14\neret");
  CHECK(result.console == "5 caught 45 caught 13");
  CHECK(result.result() == 9);
}

TEST_CASE("a fault names its line, its cause and its pc") {
  const std::pair<std::string, std::string> cases[] = {
      {"x: j x", "p.asm:2: still running at the limit of 200000 cycles"},
      {"lw $t0, 2($sp)",
       "p.asm:2: unaligned load from 0x7fffeffe; the address must be a multiple of 4 (pc "
       "0x00400004)\n  lw $t0, 2($sp)"},
      {"sh $t0, 1($sp)",
       "p.asm:2: unaligned store to 0x7fffeffd; the address must be a multiple of 2"},
      {"sw $t0, 100\nx: j y\ny:", "p.asm:2: store to the unmapped address 0x00000064"},
      {"lw $t0, 100\nj y\ny:",
       "p.asm:2: load from the unmapped address 0x00000064 (pc 0x00400008)"},
      {"f: sw $ra, ($sp)\naddi $sp, $sp, -400\njal f", "the stack has overflowed"},
      {".word 0xfc000000", "p.asm:2: reserved or floating-point instruction 0xfc000000"},
      {"div $t0, $t1, $t2", "p.asm:2: division by zero"},
      {"lui $t0, 0x8000\nsub $t0, $t0, 1", "p.asm:3: arithmetic overflow"},
      {"lui $t0, 0x7fff\n.set noreorder\nadd $t0, $t0, $t0", "p.asm:4: arithmetic overflow"},
      {"lui $t0, 1\nmulo $t0, $t0, $t0", "p.asm:3: arithmetic overflow"},
      {"jr $ra", "p.asm:2: jump to 0x00000000, where there is no code; $ra holds"},
      {"jal f\nf: jr $t0", "the last call was at"},
      {call(99), "p.asm:5: there is no system call 99"},
      {call(2), "p.asm:5: system call 2 needs floating point"},
      {call(4, "12"), "p.asm:5: system call 4 was given an address that is not memory"},
      {call(9, "0x1000000"), "sbrk cannot give 16777216 bytes"},
      {"OP_NEUR INFER_ANN 0", "p.asm:2: OP_NEUR INFER_ANN failed: no network"}};
  for (const auto& [source, message] : cases) {
    const Result result = run("li $k0, 77\n" + source);
    CHECK_CONTAINS(result.message, message);
    CHECK(result.registers.gpr[26] == 77);
  }
}
