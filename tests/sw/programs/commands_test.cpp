// run, asm and disasm, the shipped programs, and C, through the command line.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>

#include "tests/support/shell.hpp"

using namespace synapsex;
using testing::Shell;

TEST_CASE("each textbook program prints what it does under SPIM") {
  const Shell shell;
  int count = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(SYNAPSEX_SOURCE_DIR "/asm/textbook")) {
    const std::filesystem::path& file = entry.path();
    if (file.extension() != ".asm") continue;
    ++count;
    INFO(file.string());
    const std::filesystem::path input = std::filesystem::path(file).replace_extension(".in");
    const std::string arguments =
        fmt::format("'{}' <'{}'", file.string(), exists(input) ? input.string() : "/dev/null");
    const std::string expected = shell.output("spim -file " + arguments + " | sed '1,/^Loaded/d'");
    CHECK(!expected.empty());
    CHECK(shell.output("synapsex run --engine lockstep " + arguments) == expected);
  }
  CHECK(count == 30);
}

TEST_CASE("the tour gives its results on every engine") {
  const Shell shell;
  for (const char* engine : {"rtl", "tlm", "lockstep"}) {
    const auto run = [&](std::string_view name) {
      return shell.output(
          fmt::format("synapsex run --engine {} \"$ROOT\"/asm/{} <<<10", engine, name));
    };
    CHECK(run("sum.asm") == "$t9 = 5050\n");
    CHECK(run("hello.asm").ends_with("It is 55.\n"));
    CHECK(run("pipeline.asm") == "$t9 = 70\n");
    CHECK_CONTAINS(run("matmul.asm --dump product:16"), "| 58 64 7 10\n");
    CHECK_CONTAINS(run("descriptors.asm --dump sums:8"), "| 300 -30\n");
  }
  CHECK(shell.output("synapsex run --engine tlm \"$ROOT/asm/long_loop.asm\"") ==
        fmt::format("$t9 = {}\n", static_cast<std::int32_t>(1'250'000LL * 1'250'001 / 2)));
}

TEST_CASE("the tour's inferences name the letter that they are shown") {
  const Shell shell;
  shell.write("train.asm", R"(
        .macro  network(%id)
        OP_NEUR CONFIG_ANN %id ADD_LAYER 32 LEAKYRELU
        OP_NEUR CONFIG_ANN %id FINALIZE 0.1
        OP_NEUR TRAIN_ANN %id 15 0.005
        .end_macro
        network(0)
        network(1)
        network(2)
        OP_NEUR SAVE_ALL)");
  shell.output(
      "synapsex dataset letters data --per-class 60 && synapsex run train.asm --data data/train && "
      "cp \"$(ls data/train/C/* | head -n 1)\" c.png && convert c.png -resize '28x28!' -depth 8 "
      "gray:c.bin && "
      "synapsex-cc -O2 -Wall -Werror \"$ROOT/asm/npu.c\" -o npu.elf");
  const std::string run = "synapsex run --engine lockstep ";
  CHECK(shell.output(run + "\"$ROOT/asm/vote.asm\" --image c.png") == "$t9 = 2\n");

  const testing::Ran interrupt = shell.run(run + "\"$ROOT/asm/interrupt.asm\" --image c.png");
  CHECK_CONTAINS(interrupt.err, "$t9 = 2,");
  CHECK(std::stoi(interrupt.out.substr(interrupt.out.find(':') + 1)) > 100);
  CHECK_CONTAINS(shell.run(run + "\"$ROOT/asm/interrupt.asm\"").out, "the inference failed");

  const testing::Ran own = shell.run(run + "\"$ROOT/asm/uncertainty.asm\" --load c.bin@image");
  CHECK_CONTAINS(own.err, "$t9 = 2,");
  CHECK(std::stoi(own.out.substr(own.out.find("\n2\t") + 3)) > 500);

  const std::string c = shell.output(run + "npu.elf --image c.png");
  CHECK_CONTAINS(c, "the products agree");
  CHECK_CONTAINS(c, "class 2,");

  // A trigger runs the program twice, and the host must act only once.
  const std::string cycles = " --json | grep '\"cycles\"' | sed -n 1p";
  CHECK(
      shell.output(run + "\"$ROOT/asm/vote.asm\" --image c.png --vcd a.vcd --at count --cycles 20" +
                   cycles) == shell.output(run + "\"$ROOT/asm/vote.asm\" --image c.png" + cycles));

  const testing::Ran missing = shell.run(run + "\"$ROOT/asm/vote.asm\" --model data");
  CHECK(missing.status == 2);
  CHECK_CONTAINS(missing.err, "vote.asm:4: ");
}

TEST_CASE("run loads and dumps memory, also after a fault, and replaces no input") {
  const Shell shell;
  shell.write("p.asm", "lw $t10, in\nsw $t10, out+4\nlw $t0, 0\n.data\nin: .word 0\nout: .space 8");
  shell.write("in.bin", "\x01\x02\x03\xFF");
  shell.output("synapsex asm p.asm -o p.elf");
  const testing::Ran ran =
      shell.run("synapsex run p.elf --load in.bin@in --dump out+4:4=out.bin --json");
  CHECK(ran.status == 1);
  CHECK(shell.read("out.bin") == "\x01\x02\x03\xFF");
  CHECK_CONTAINS(ran.out, "\"$t10\": 4278387201");
  CHECK_CONTAINS(ran.err, "p.asm:3: load from the unmapped address");
  for (const char* key : {"exit_code", "cycles", "instructions", "console", "sim_seconds"}) {
    CHECK_CONTAINS(ran.out, fmt::format("\"{}\":", key));
  }
  CHECK_CONTAINS(shell.output("synapsex disasm p.elf"), "3c011001  lui $at, 0x1001");

  const std::pair<const char*, const char*> refused[] = {
      {"run p.asm --dump out:4=p.asm", "it is an input"},
      {"run p.asm --load in.bin@in --vcd in.bin", "it is an input"},
      {"asm p.asm -o p.asm", "it is an input"},
      {"run p.asm --dump otu:4", "did you mean 'out'?"},
      {"run p.asm --dump 0:4", "do not lie in one memory"},
      {"run p.asm --load in.bin", "FILE@ADDRESS"},
      {"run p.asm --cycles 5", "add --vcd"},
      {"run p.asm --vcd a.vcd --engine tlm", "comes from the RTL"},
      {"run p.asm --vcd a.vcd --scope gpu", "no scope 'soc.gpu'"},
      {"run absent.asm", "cannot read it"}};
  for (const auto& [arguments, cause] : refused) {
    const testing::Ran bad = shell.run(fmt::format("synapsex {}", arguments));
    CHECK(bad.status == 2);
    CHECK_CONTAINS(bad.err, cause);
  }
}

TEST_CASE("the trace and the profile account for each instruction and cycle") {
  const Shell shell;
  shell.write("p.asm",
              "main: li $t0, 10\nloop: lw $t1, -4($sp)\nadd $t1, $t1, $t0\nsw $t1, -4($sp)\n"
              "addi $t0, $t0, -1\nbnez $t0, loop\nhalt");
  const std::string trace = shell.output("synapsex run p.asm --trace | tr -s ' '");
  CHECK_CONTAINS(trace, "0040000c sw $t1, -4($sp) [0x7fffeff8] = 0x37 p.asm:4 sw $t1, -4($sp)\n");
  CHECK(std::ranges::count(trace, '\n') == 1 + 10 * 6 + 1 + 1);
  CHECK_CONTAINS(shell.output("synapsex run p.asm --trace --trace-limit 3"), "ends after 3 lines");

  // The add runs ten times, and waits a cycle for the load each time.
  const std::string json = shell.output("synapsex run p.asm --profile --json | tr -d ' \\n'");
  CHECK_CONTAINS(
      json,
      R"("name":"p.asm:3","cycles":20,"instructions":10,"boot_rom":0,"stalls":{"fetch":0,"load_use":10,)");
  const auto number_after = [&json](const std::string& key) {
    return std::stoi(json.substr(json.find(key) + key.size()));
  };
  // The run ends a few cycles after its last instruction retires.
  const int unprofiled = number_after(R"("cycles":)") - number_after(R"("name":"main","cycles":)");
  CHECK((unprofiled >= 0 && unprofiled < 4));
}

TEST_CASE("a freestanding ELF, as GNU ld links it by default, runs here as under QEMU") {
  const Shell shell;
  shell.write("echo.s", R"(
        .globl __start
__start: li $a0, 0; la $a1, buffer; li $a2, 16; li $v0, 4003; syscall
        move $a2, $v0; li $a0, 1; li $v0, 4004; syscall
        andi $a0, $sp, 7; li $v0, 4001; syscall
        .lcomm buffer, 16)");
  shell.output("mipsel-linux-gnu-as echo.s -o echo.o && mipsel-linux-gnu-ld echo.o -o echo");
  CHECK(shell.output("echo hello | qemu-mipsel ./echo") == "hello\n");
  CHECK(shell.output("echo hello | synapsex run echo --engine lockstep") == "hello\n");
  CHECK_CONTAINS(shell.run("synapsex run echo.o").err, "not linked yet");
}

TEST_CASE("the C library does what the host's does") {
  const Shell shell;
  const std::string source = " -w \"$ROOT/tests/sw/programs/library.c\" ";
  const std::string expected = shell.output("cc" + source + "-o host && ./host");
  for (const std::string level : {"-O0 -fno-builtin", "-Os"}) {
    shell.output(fmt::format("synapsex-cc {}{}-o soc", level, source));
    CHECK(shell.output("synapsex run soc --engine lockstep") == expected);
    CHECK(shell.output("qemu-mipsel soc") == expected);
  }
}

TEST_CASE("a C handler takes timer and NPU interrupts, and a fault still names its C line") {
  const Shell shell;
  shell.write("p.c", R"(#include <stdio.h>
#include <synapsex.h>
static volatile int ticks;
NPU_EXTERNAL int8_t a[2] = {3, 4};
NPU_EXTERNAL int32_t product;
static void handle(uint32_t pending) {
  if (pending & INTERRUPT_TIMER) set_timer(++ticks < 3 ? 1500 : -1);
  if (pending & INTERRUPT_NPU) npu_wait(), printf("%d ", product);
}
int main(void) {
  npu_matmul(&product, a, a, 1, 2, 1);
  product = 0;
  set_timer(1500);
  on_interrupt(INTERRUPT_TIMER | INTERRUPT_NPU, handle);
  npu_start(NPU_CMD_MATMUL);
  unsigned hash = 1;
  for (int i = 0; i < 4000; ++i) hash = hash * 31 + i;
  printf("%d %u", ticks, hash);
  return *(volatile int*)8;
})");
  unsigned hash = 1;
  for (int i = 0; i < 4000; ++i) hash = hash * 31 + i;
  const testing::Ran ran =
      shell.run("synapsex-cc -O2 -w p.c -o p && synapsex run p --engine lockstep");
  CHECK(ran.out == fmt::format("25 3 {}", hash));
  CHECK_CONTAINS(ran.err, "p.c:19: load from the unmapped address 0x00000008");
}

TEST_CASE("random C programs print the same checksum in lockstep and under QEMU") {
  CHECK_CONTAINS(Shell().output("\"$ROOT/tests/sw/programs/csmith.sh\" 3"), "3 programs agree");
}
