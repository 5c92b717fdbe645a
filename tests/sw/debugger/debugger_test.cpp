#include "sw/jobs/debugger.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <deque>

#include "models/base/random.hpp"
#include "sw/jobs/run.hpp"
#include "tests/support/shell.hpp"

namespace synapsex::jobs {
namespace {

using enum DebugCommand::Action;
using Commands = std::deque<DebugCommand>;

/// The state after each command but kBreakpoints, each with the whole console.
std::vector<DebugState> session(const std::string& engine, const std::string& program,
                                Commands commands) {
  std::vector<DebugState> states;
  std::string console;
  const auto next = [&](bool wait) -> std::optional<DebugCommand> {
    if (!wait || commands.empty()) return std::nullopt;
    DebugCommand command = commands.front();
    commands.pop_front();
    return command;
  };
  const auto show = [&](const DebugState& state) {
    console = state.console.value_or(console);
    if (state.status != DebugState::kRunning) states.emplace_back(state).console = console;
  };
  debug({.engine = engine}, {{"test.asm", program}}, {next, show}, {});
  return states;
}

/// What software can see.
std::vector<std::uint32_t> visible(const DebugState& state) {
  std::vector<std::uint32_t> words = state.memory.words;
  for (const RegisterValue& each : state.registers) words.push_back(each.value);
  if (state.ended()) words[words.size() - 3] = 0;  // the pc
  return words;
}

/// A line for each instruction, and a letter for each cycle; a stall is a dash.
std::string drawn(const DebugState& state) {
  const sim::PipelineDiagram& diagram = state.pipeline->diagram;
  std::string text;
  for (const sim::PipelineRow& row : diagram.rows) {
    text += std::string(row.first_column - diagram.rows[0].first_column, ' ');
    for (const sim::PipelineCell& cell : row.cells) {
      text += cell.stall != isa::Stall::kNone ? '-' : "FDXMW"[cell.stage];
    }
    text += row.squashed ? "!\n" : "\n";
  }
  return text;
}

std::string random_program(Random& random) {
  const std::array forms{"addi {0}, {1}, {2}", "sw {0}, {2}($s0)",
                         "sb {0}, {2}($s0)",   "lw {0}, {2}($s0)",
                         "mult {0}, {1}",      "divu {0}, $s0",
                         "mflo {0}",           "beq {0}, {1}, l{3}",
                         "bne {0}, {1}, l{3}", "li $v0, 1\nmove $a0, {0}\nsyscall"};
  std::string text = "li $s0, 0x10010000\n";
  constexpr int kLines = 30;
  for (int line = 0; line < kLines; ++line) {
    const auto reg = [&] { return fmt::format("$t{}", random.below(3)); };
    text += fmt::format("l{}: ", line) +
            fmt::format(fmt::runtime(forms[random.below(forms.size())]), reg(), reg(),
                        4 * random.below(3), std::min<int>(kLines, line + 1 + random.below(2))) +
            '\n';
  }
  return text + fmt::format("l{}: halt\n", kLines);
}

TEST_CASE(
    "each step shows the same on the RTL as on the model, and leaves the cycles as they are") {
  const testing::Shell folder;
  Random random(1);
  for (int trial = 0; trial < 6; ++trial) {
    const std::string program = random_program(random);
    CAPTURE(program);
    const Commands steps(80, {kStep});
    const std::vector rtl = session("rtl", program, steps);
    const std::vector model = session("tlm", program, steps);
    REQUIRE(rtl.size() == model.size());
    for (std::size_t i = 0; i < rtl.size(); ++i) {
      CAPTURE(i);
      REQUIRE(visible(rtl[i]) == visible(model[i]));
      REQUIRE(rtl[i].line == model[i].line);
      REQUIRE(rtl[i].console == model[i].console);
    }
    folder.write("test.asm", program);
    REQUIRE(rtl.back().status == DebugState::kExited);
    CHECK(rtl.back().statistics.cycles ==
          run({}, {.program = {folder.path("test.asm")}}, {}).outcome.statistics.cycles);
  }
}

TEST_CASE("going back gives each earlier state again") {
  Random random(2);
  const std::string program = random_program(random);
  for (const char* engine : {"rtl", "tlm", "lockstep"}) {
    Commands commands;
    constexpr std::size_t kMoves = 12;
    for (std::size_t i = 0; i < kMoves; ++i) commands.push_back({i % 3 == 1 ? kCycle : kStep});
    commands.push_back({kRun});
    commands.insert(commands.end(), kMoves, {kBack});
    const std::vector states = session(engine, program, commands);
    REQUIRE(states.size() == 2 * kMoves + 1);
    for (std::size_t i = 0; i < kMoves; ++i) {
      const DebugState& again = states[2 * kMoves - i];
      CHECK(visible(again) == visible(states[i]));
      CHECK(again.statistics.cycles == states[i].statistics.cycles);
      CHECK(again.console == states[i].console);
    }
    CHECK(!states.back().can_go_back);
  }
}

TEST_CASE("the diagram has the textbook's load-use stall, and a skipped delay slot") {
  const DebugState end = session("rtl", R"(.set noreorder
      lw   $t0, 0($sp)
      addi $t1, $t0, 1
      beql $t1, $zero, end
      addi $t2, $zero, 1
end:  addi $t3, $zero, 1
      halt)",
                                 {{kRun}})
                             .back();
  CHECK(
      drawn(end).starts_with("FDXMW\n"
                             " FD-XMW\n"
                             "   FDXMW\n"
                             "    FD!\n"
                             "     FDXMW\n"));
  CHECK(end.pipeline->diagram.rows[1].cause == isa::Stall::kLoadUse);
  CHECK(end.pipeline->lost_cycles[static_cast<int>(isa::Stall::kLoadUse)] == 1);
}

TEST_CASE("a long stall and a system call take few columns, which count every cycle") {
  const DebugState end =
      session("rtl", "li $a0, 7\ndivu $a0, $a0\nli $v0, 1\nsyscall\nhalt", {{kRun}}).back();
  const std::vector<sim::PipelineColumn>& columns = end.pipeline->diagram.columns;
  std::uint64_t cycles = 0;
  for (const sim::PipelineColumn& column : columns) cycles += column.cycles;
  CHECK(cycles == end.statistics.cycles);
  CHECK(columns.size() < 30);
  CHECK(end.pipeline->diagram.rows[1].cause == isa::Stall::kDivide);
}

TEST_CASE("a wait for input shows the program's registers, and going back asks again") {
  const std::string program = "li $t0, 77\nli $v0, 5\nsyscall\nmove $t9, $v0\nhalt";
  for (const char* engine : {"rtl", "tlm"}) {
    const std::vector states = session(
        engine, program,
        {{kStep}, {kRun}, {kBack}, {kRun}, {kInput, "12\n"}, {kBack}, {kRun}, {kInput, "34\n"}});
    REQUIRE(states.size() == 8);
    CHECK(states[1].status == DebugState::kWantsInput);
    CHECK(states[1].line == 3);
    CHECK(states[1].registers[8].value == 77);
    CHECK(states[2].line == 1);
    CHECK(states[4].message == "$t9 = 12, exit code 0");
    CHECK(states[7].message == "$t9 = 34, exit code 0");
    CHECK(states[7].console == "34\n");
  }
}

TEST_CASE("going back keeps the input that a host command has had, and the end of input") {
  const std::string read = "li $v0, 12\nsyscall\n";
  const std::vector hosted =
      session("tlm", read + "move $t9, $v0\nOP_NEUR CONFIG_ANN 0 SET_SHAPE 8 8 1\nhalt",
              {{kStep}, {kRun}, {kInput, "A\n"}, {kBack}, {kRun}});
  CHECK(hosted.back().message == "$t9 = 65, exit code 0");

  const std::vector ended = session("rtl", read + "move $t0, $v0\n" + read + "move $t9, $v0\nhalt",
                                    {{kBreakpoints, {}, {4}},
                                     {kRun},
                                     {kEndInput},
                                     {kRun},
                                     {kInput, "B\n"},
                                     {kBack},
                                     {kRun},
                                     {kInput, "C\n"}});
  REQUIRE(ended.size() == 7);
  CHECK(ended[4].registers[8].value == ended[1].registers[8].value);
  CHECK(ended[4].console == "");
  CHECK(ended[6].message == "$t9 = 67, exit code 0");
}

TEST_CASE("going back far gives the same state on the tlm engine's fast path") {
  const std::vector states =
      session("tlm", "loop: addi $t0, $t0, 1\nblt $t0, 300000, loop\nli $t9, 1\nhalt",
              {{kBreakpoints, {}, {3}}, {kRun}, {kRun}, {kBack}});
  REQUIRE(states.size() == 3);
  CHECK(states[2].registers[8].value == 300'000);
  CHECK(states[2].statistics.cycles == states[0].statistics.cycles);
  CHECK(visible(states[2]) == visible(states[0]));
}

TEST_CASE("memory at $sp can be asked for before the run") {
  const DebugState end = session("rtl", "halt", {{kShowMemory, "$sp"}, {kRun}}).back();
  CHECK(end.memory.error == "");
  CHECK(end.memory.focus == end.registers[29].value);
}

TEST_CASE("a breakpoint holds on the first line, on a comment, and in each use of a macro") {
  const std::string program = R"(li $t0, 1
      .macro bump
      addi $t9, $t9, 1
      .end_macro
      # the first
      bump
      bump
      halt)";
  const std::vector states =
      session("rtl", program, {{kBreakpoints, {}, {1, 5, 7}}, {kRun}, {kRun}, {kRun}, {kRun}});
  REQUIRE(states.size() == 4);
  CHECK(states[0].line == 1);
  CHECK(states[1].line == 6);
  CHECK(states[2].line == 7);
  CHECK(states[2].registers[25].value == 1);
  CHECK(states[3].status == DebugState::kExited);
}

TEST_CASE("the console keeps the last 5,000 lines") {
  const DebugState end = session("tlm", R"(
loop: addi $t0, $t0, 1
      move $a0, $t0
      li $v0, 1
      syscall
      li $a0, '\n'
      li $v0, 11
      syscall
      blt $t0, 6000, loop)",
                                 {{kRun}})
                             .back();
  CHECK(end.console->starts_with("1002\n"));
  CHECK(end.console->ends_with("\n6000\n"));
}

}  // namespace
}  // namespace synapsex::jobs
