// GDB and GTKWave, each driven by a script.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "sim/trace/view.hpp"
#include "tests/support/shell.hpp"

using namespace synapsex;
using testing::Shell;

namespace {

/// What GDB prints, and then the server's status.
std::string debug(const Shell& shell, const std::string& arguments, const std::string& script) {
  shell.write("script.gdb", script);
  return shell.output(fmt::format(R"(
mkfifo notes
timeout 60 synapsex run {} --gdb 0 >console 2>notes &
exec 3<notes
read -r note <&3
address=${{note##* }}
gdb-multiarch -nx -batch -ex "target remote ${{address%\'}}" -x script.gdb 2>&1 | tr -s ' \t' ' '
cat <&3
wait $!
echo "status $?"
rm notes)",
                                  arguments));
}

void check_in_order(const std::string& text, std::initializer_list<std::string_view> parts) {
  INFO(text);
  std::size_t at = 0;
  for (const std::string_view part : parts) {
    INFO(std::string(part));
    at = text.find(part, at);
    REQUIRE(at != std::string::npos);
  }
}

std::pair<std::uint64_t, std::uint64_t> cycle_range(const std::string& vcd) {
  return {std::stoull(vcd.substr(vcd.find("\n#") + 2)) / 10,
          std::stoull(vcd.substr(vcd.rfind("\n#") + 2)) / 10};
}

}  // namespace

TEST_CASE("GDB breaks, watches, steps, reads and writes on the RTL") {
  const Shell shell;
  shell.write("p.asm", R"(main: li $t0, 3
loop:   lw $t1, total
        add $t1, $t1, $t0
        sw $t1, total
        addi $t0, $t0, -1
        bnez $t0, loop
show:   lw $a0, total
        li $v0, 1
        syscall
        li $t9, 4
        .data
total:  .word 0)");
  for (const std::string engine : {"rtl", "lockstep", "tlm"}) {
    check_in_order(debug(shell, "p.asm --engine " + engine, R"(
break p.asm:3
continue
print $t0
set $t0 = 2
delete
watch *(int*)&total
continue
set *(int*)&total = 100
delete
rwatch *(int*)&total
continue
delete
break show
continue
x/dw &total
next
next
stepi
print $pc
continue
)"),
                   {"Breakpoint 1,", "3 add $t1, $t1, $t0", "$1 = 3", "Old value = 0",
                    "New value = 2", "Value = 100", "7 show:", ": 101", "9 syscall", "10 li $t9, 4",
                    "exited normally", "status 0"});
    CHECK(shell.read("console") == "101");
  }
}

TEST_CASE("GDB shows a C program's stack and variables at a fault") {
  const Shell shell;
  shell.write("p.c",
              "int peek(int* at) {\n  return *at;\n}\nint main(void) {\n  int n = 6;\n"
              "  n += peek(&n);\n  return peek((int*)16) + n;\n}\n");
  shell.output("synapsex-cc p.c -o p");
  check_in_order(
      debug(shell, "p", "break peek\ncontinue\nfinish\ndelete\ncontinue\nbacktrace\nup\nprint n\n"),
      {"Value returned is $1 = 6", "load from the unmapped address 0x00000010", "SIGSEGV",
       "peek (at=0x10)", "in main ()", "$2 = 12", "status 1"});
  shell.write("p.asm", "x: addi $t0, $t0, 1\nbnez $t0, x\nli $t9, 1");
  check_in_order(debug(shell, "p.asm --max-cycles 1000", "continue\nset $t0 = -5\ndetach\n"),
                 {"Halted after 1000 cycles", "SIGINT", "detached", "status 0"});
}

TEST_CASE("GTKWave finds every signal of every view, and shows names for numbers") {
  const Shell shell;
  shell.write("report.tcl", R"(
set traces {}
for {set i 0} {$i < [gtkwave::getTotalNumTraces]} {incr i} {
  if {!([gtkwave::getTraceFlagsFromIndex $i] & 0x200)} {lappend traces $i}
}
puts "traces [llength $traces]"
puts "marker [gtkwave::getNamedMarker A]"
for {set time 150} {$time < 1200} {incr time 10} {
  gtkwave::setMarker $time
  foreach i $traces {puts "[gtkwave::getTraceNameFromIndex $i][gtkwave::getTraceValueAtMarkerFromIndex $i]"}
}
gtkwave::/File/Quit)");
  const std::string json = shell.output(
      "synapsex waves \"$ROOT/asm/pipeline.asm\" --fst w.fst --out . --memory dot:4 --no-open "
      "--json");
  shell.output(
      "xvfb-run -a bash -c 'for view in pipeline bus npu; do "
      "timeout 60 gtkwave -S report.tcl $view.gtkw >$view.txt 2>&1; done'");
  const std::pair<std::string, std::vector<std::string>> views[] = {
      {"pipeline",
       {"lw $t1, 0($t0)", "OP_NEUR MATMUL", "StallLoadUse", "use: addi", "Multiply", "dot_070"}},
      {"bus", {"data adrcount"}},
      {"npu", {"MATMUL", "NpuMatrix", "ReadOperands"}}};
  for (const auto& [view, shown] : views) {
    const std::string about = json.substr(json.find(view + ".gtkw"));
    const std::string report = shell.read(view + ".txt");
    INFO(about.substr(0, about.find('"')));
    CHECK(about.substr(about.find("\"missing\"")).starts_with("\"missing\": []"));
    const int traces = std::stoi(about.substr(about.find("\"traces\":") + 9));
    CHECK(traces > 30);
    CHECK(testing::contains(report, fmt::format("traces {}\n", traces)));
    CHECK(!testing::contains(report, "marker -1"));
    for (const std::string& text : shown) CHECK_MESSAGE(testing::contains(report, text), text);
  }
}

TEST_CASE("a waveform keeps to its window, its scope, its trigger and its size") {
  const Shell shell;
  shell.write("p.asm",
              "li $v0, 5\nsyscall\nmove $a0, $v0\nli $v0, 1\nsyscall\n"
              "x: addi $a0, $a0, -1\nbnez $a0, x\nlate: OP_NEUR MATMUL 0x10010100 0x10010000 "
              "0x10010000 4 4 4");
  const std::string run = "echo 10000 | synapsex run p.asm ";
  const testing::Ran untraced = shell.run(run);
  const auto record = [&](const std::string& options) {
    const testing::Ran traced = shell.run(run + "--vcd a.vcd " + options);
    CHECK(traced.out == "10000");
    CHECK_CONTAINS(traced.err, untraced.err);
    return shell.read("a.vcd");
  };
  CHECK(cycle_range(record("--from 20000 --cycles 100")) ==
        std::pair<std::uint64_t, std::uint64_t>(20000, 20100));

  const std::map signals = sim::declared_signals(record("--scope cpu --cycles 10"));
  CHECK(signals.contains("TOP.soc.cpu.w_pc_q"));
  CHECK(!signals.contains("TOP.soc.npu.busy"));
  CHECK(!signals.contains("TOP.soc.ram.words_q[0]"));

  const std::uint64_t retired =
      std::stoull(shell.output(run + "--trace | grep -B1 -m1 OP_NEUR || true"));
  CHECK(cycle_range(record("--at late --cycles 50")).first == retired - 8);
  CHECK(cycle_range(record("--at matmul")).first == retired - 8);

  const std::string capped = record("--max-mib 1");
  CHECK(capped.size() <= 1 << 20);
  CHECK(capped.size() > 1000000);
  CHECK_CONTAINS(shell.run(run + "--vcd a.vcd --max-mib 1").err,
                 fmt::format("stops at cycle {}", cycle_range(capped).second));
  CHECK_CONTAINS(shell.output(run + "--fst a.fst --max-mib 1 2>&1 && fst2vcd a.fst >b.vcd"),
                 "1 MiB; run and waves take");
  CHECK(file_size(shell.path("a.fst")) <= 1 << 20);
  CHECK(cycle_range(shell.read("b.vcd")).second > 5 * cycle_range(capped).second);

  CHECK_CONTAINS(shell.run(run + "--vcd /dev/full").err, "No space left");
  CHECK_CONTAINS(shell.run(run + "--vcd none.vcd --engine lockstep --at mismatch").err,
                 "did not reach");
  CHECK(!exists(shell.path("none.vcd")));
}

TEST_CASE("a waveform can end at the first mismatch") {
  const Shell shell;
  // Without a barrier the RTL runs the word that it had already fetched, and the model the new one.
  shell.write("p.asm",
              "li $t3, 500\nx: addi $t3, $t3, -1\nbgtz $t3, x\nla $t0, y\nli $t1, 0x24190005\nsw "
              "$t1, ($t0)\ny: nop");
  const testing::Ran ran = shell.run(
      "synapsex run p.asm --engine lockstep --at mismatch --cycles 50 --vcd a.vcd --json");
  CHECK(ran.status == 1);
  CHECK_CONTAINS(ran.err, "p.asm:7: ");
  const auto [first, last] = cycle_range(shell.read("a.vcd"));
  CHECK(last - first == 50);
  CHECK_CONTAINS(ran.out, fmt::format("\"cycles\": {},", last));
}

TEST_CASE("Ctrl-C prints the pc and leaves a readable waveform") {
  const Shell shell;
  shell.write("p.asm", "li $a0, 10\nli $v0, 11\nsyscall\nx: j x");
  const testing::Ran ran = shell.run(R"(
mkfifo out
synapsex run p.asm --max-cycles 0 --fst a.fst >out &
exec 3<out; read -r <&3; kill -INT $!; wait $!
echo "status $?"; fst2vcd a.fst | grep -c '^#')");
  CHECK_CONTAINS(ran.err, "interrupted after");
  CHECK_CONTAINS(ran.err, "(pc 0x004000");
  CHECK(ran.out.starts_with("status 130\n"));
  CHECK(ran.status == 0);

  shell.write("ask.asm", "li $a0, 10\nli $v0, 11\nsyscall\nli $v0, 5\nsyscall\nli $v0, 1\nsyscall");
  const testing::Ran asking = shell.run(R"(
mkfifo in; exec 4<>in
synapsex run ask.asm <in >out &
exec 3<out; read -r <&3; sleep 0.1; kill -INT $!; cat <&3; wait $!)");
  CHECK(asking.status == 130);
  CHECK(asking.out.empty());
  CHECK_CONTAINS(asking.err, "interrupted after");
}
