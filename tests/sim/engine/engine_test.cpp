#include <stdexcept>

#include "models/base/error.hpp"
#include "models/base/random.hpp"
#include "rig.hpp"
#include "sim/regress/random_program.hpp"
#include "tests/support/shell.hpp"

namespace synapsex::sim {
namespace {

constexpr u32 kData = isa::kData.base;

std::vector<u32> words_of(const isa::Registers& r) {
  std::vector<u32> words(r.gpr.begin(), r.gpr.end());
  words.insert(words.end(), {r.hi, r.lo, r.pc, r.status, r.cause, r.epc, r.bad_address});
  return words;
}

/// Changes the RTL's memory behind the model's back.
void corrupt(Engine& engine, u32 address) {
  ++*const_cast<std::uint8_t*>(engine.memory().readable(address, 1));
}

TEST_CASE("the console carries both ways, and nothing runs past Exit") {
  for (const EngineKind kind : kEngines) {
    Rig rig({kind});
    std::string out, err;
    int next = 0xE9;
    rig.engine->set_console({[&] { return std::exchange(next, -1); },
                             [&](char byte, bool is_error) { (is_error ? err : out) += byte; }});
    rig.code.access(kLw, kT0, isa::ConsoleRegister::kInput);
    rig.code.access(kLw, kT1, isa::ConsoleRegister::kInput);
    rig.code.access(kSb, kT0, isa::ConsoleRegister::kOutput);
    rig.code.access(kSw, kT1, isa::ConsoleRegister::kErrorOutput);
    rig.code.exit(kT0);
    rig.code.access(kSw, kT0, isa::kBootRam.base);
    const Stop stop = rig.run();
    CHECK(stop.reason == StopReason::kExit);
    CHECK(stop.value == 0xE9);
    CHECK(rig.reg(kT1) == 0xFFFFFFFF);
    CHECK(out == "\xE9");
    CHECK(err == "\xFF");
    CHECK(rig.engine->statistics().instructions == 5);
    CHECK(rig.engine->read(isa::kBootRam.base, 1)[0] == 0);
  }
}

TEST_CASE("an endless loop stops at the limit or on request, with its pc") {
  for (const EngineKind kind : kEngines) {
    Rig rig({kind});
    rig.code.emit(kJ, {isa::kText.base});
    rig.code.nop();
    CHECK(rig.run().reason == StopReason::kCycleLimit);
    CHECK(rig.engine->statistics().cycles == 100'000);
    CHECK(rig.engine->registers().pc - isa::kText.base <= 4);
    const std::atomic<bool> interrupt = true;
    CHECK(rig.engine->run({.interrupt = &interrupt}).reason == StopReason::kInterrupted);
  }
}

TEST_CASE("bad options and addresses are input errors") {
  CHECK_THROWS_AS(make_engine({.memory_latency = 0}), InputError);
  CHECK_THROWS_AS(engine_kind("fpga"), InputError);
  const auto engine = make_engine({EngineKind::kTlm});
  CHECK_THROWS_AS(engine->read(kData + isa::kData.size - 1, 2), InputError);
  CHECK_THROWS_AS(engine->write_words(0, std::array{1U}), InputError);
}

TEST_CASE("a host command runs once, with its operands, and its writes reach the CPU") {
  for (const EngineKind kind : kEngines) {
    for (const bool no_wait : {false, true}) {
      Rig rig({kind});
      int calls = 0;
      rig.engine->set_host([&](isa::Command command, const isa::Operands& operands) {
        ++calls;
        if (command == isa::Command::kLoadAll) throw std::range_error("from the host");
        rig.engine->write_words(operands[0], std::array{operands[6] + 1});
        return command == isa::Command::kTrain;
      });
      rig.command({isa::Command::kTrain, 0, no_wait}, {isa::kBootRam.base, 0, 0, 0, 0, 0, 41});
      rig.code.emit(kMtc2, {0, 0});
      rig.code.access(kLw, kT0, isa::kBootRam.base);
      rig.command({isa::Command::kSaveAll}, {kData});
      CHECK(rig.run().reason == StopReason::kFault);
      CHECK(isa::exception_of(rig.engine->registers().cause) == isa::Exception::kCoprocessor2);
      CHECK(rig.reg(kT0) == 42);
      CHECK(calls == 2);

      rig.command({isa::Command::kLoadAll, 0, no_wait}, {});
      rig.code.emit(kMtc2, {0, 0});
      CHECK_THROWS_WITH_AS(rig.run(), "from the host", std::range_error);
      CHECK(rig.run().reason == StopReason::kExit);
    }
  }
}

TEST_CASE("lockstep names the first instruction that differs") {
  Rig rig;
  rig.code.emit(kLui, {kT1, kData >> 16});
  rig.code.emit(kLw, {kT0, 0, kT1});
  rig.load();
  rig.engine->run({.max_cycles = 1});
  corrupt(*rig.engine, kData);
  const Stop stop = rig.go();
  CHECK(stop.reason == StopReason::kMismatch);
  CHECK(stop.value == isa::kText.base + 4);
  CHECK_CONTAINS(stop.message, "instruction 2 differs");
  CHECK_CONTAINS(stop.message, "lw $t0, 0($t1)");
}

TEST_CASE("lockstep names the first byte of an NPU job that differs") {
  for (const bool no_wait : {false, true}) {
    Rig rig;
    rig.command({isa::Command::kMatmul, 0, no_wait}, {kData, kData + 64, kData + 128, 1, 1, 3});
    rig.code.emit(kMtc2, {0, 0});
    rig.load();
    rig.engine->write_words(kData + 64, std::array{5U});
    rig.engine->run({.max_cycles = 1});
    corrupt(*rig.engine, kData + 130);
    const Stop stop = rig.go();
    CHECK(stop.reason == StopReason::kMismatch);
    CHECK_CONTAINS(stop.message, "the byte at 0x10000008 is 0x05 in the RTL and 0x00 in the model");
  }
}

TEST_CASE("lockstep accepts reads of the clock and of the program itself") {
  Rig rig;
  rig.code.emit(kRdhwr, {kT0, 2});
  rig.code.access(kLw, kT0, isa::ConsoleRegister::kCyclesLow);
  rig.code.emit(kLui, {kT1, isa::kText.base >> 16});
  rig.code.emit(kLw, {kT1, 12, kT1});
  CHECK(rig.run().reason == StopReason::kExit);
  CHECK(rig.reg(kT1) == 0x8D29000C);
  CHECK(rig.engine->statistics().instructions_compared == 5);
}

TEST_CASE("stopping and going on, or a reset, changes no cycle") {
  const auto engine = make_engine({.random_stalls = true});
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const auto cycles = [&](std::uint64_t slice) {
      engine->reset();
      random_program(seed).load_into(*engine);
      while (engine->run({.max_cycles = slice}).reason == StopReason::kCycleLimit) continue;
      return engine->statistics().cycles;
    };
    CHECK(cycles(0) == cycles(7));
  }
}

TEST_CASE("the engines agree on random programs, and on where a debugger halts them") {
  const auto tlm = make_engine({EngineKind::kTlm});
  const auto rtl = make_engine({.kind = EngineKind::kLockstep, .random_stalls = true});
  std::array<int, 16> seen{};
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    const Program program = random_program(seed, {.depends_on_time = false});
    for (Engine* engine : {tlm.get(), rtl.get()}) {
      engine->reset();
      program.load_into(*engine);
    }
    Random random(seed);
    for (StopReason reason{StopReason::kStep}; reason != StopReason::kExit;) {
      Debugging debugging{.step = random.chance(0.5F)};
      for (int i = 0; i < 6; ++i)
        debugging.breakpoints.push_back(tlm->registers().pc + 4 * random.below(60));
      if (random.chance(0.6F)) {
        debugging.watchpoints = {
            {{program.data[0].address + random.below(64), 1 + random.below(16)},
             random.chance(0.5F)}};
      }
      const Stop expected = tlm->run({.debugging = &debugging});
      const Stop actual = rtl->run({.debugging = &debugging});
      CAPTURE(actual.message);
      REQUIRE(actual.reason == expected.reason);
      REQUIRE(actual.value == expected.value);
      REQUIRE(words_of(rtl->registers()) == words_of(tlm->registers()));
      reason = actual.reason;
      ++seen[static_cast<int>(reason)];
    }
  }
  for (const StopReason reason :
       {StopReason::kStep, StopReason::kBreakpoint, StopReason::kWatchpoint}) {
    CHECK(seen[static_cast<int>(reason)] > 100);
  }
}

TEST_CASE("a debugger's limit halts the CPU anywhere without harming the program") {
  const auto engine = make_engine({.kind = EngineKind::kLockstep, .random_stalls = true});
  const Debugging debugging;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    engine->reset();
    random_program(seed).load_into(*engine);
    Stop stop{StopReason::kCycleLimit};
    while (stop.reason == StopReason::kCycleLimit) {
      stop = engine->run({.max_cycles = 211, .debugging = &debugging});
      engine->set_registers(engine->registers());
    }
    CHECK_MESSAGE(stop.reason == StopReason::kExit, stop.message);
  }
}

TEST_CASE("waves hold the asked scope and cycles") {
  Rig rig({.checked = true});
  rig.code.emit(kJ, {isa::kText.base});
  rig.code.nop();
  rig.load();
  rig.engine->run({.max_cycles = 100});
  std::string text;
  rig.engine->start_waves({[&](std::string_view piece) { text += piece; }, {"soc.cpu"}});
  rig.engine->run({.max_cycles = 5});
  rig.engine->stop_waves();
  rig.engine->run({.max_cycles = 5});
  CHECK_CONTAINS(text, "x_pc_q");
  CHECK_CONTAINS(text, "\n#1000\n");
  CHECK_CONTAINS(text, "\n#1050\n");
  CHECK(!testing::contains(text, "\n#1055\n"));
  CHECK(!testing::contains(text, "npu_owed_q"));
}

}  // namespace
}  // namespace synapsex::sim
