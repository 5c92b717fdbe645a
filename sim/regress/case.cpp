#include "sim/regress/case.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/regress/monitor.hpp"

namespace synapsex::sim {
namespace {

// Both are several times what the slowest random case needs.
std::uint64_t cycle_limit(const SetUp& set_up) { return 200'000 * (set_up.memory_latency + 30ULL); }
std::uint64_t quiet_limit(const SetUp& set_up) { return 20'000 * (set_up.memory_latency + 100ULL); }

constexpr std::uint64_t kCyclesPerSlice = 1 << 16;

/// It needs no forwarding, so that a fault there shows in the program instead.
void emit_far_jump(MachineCode& rom, std::uint32_t target) {
  constexpr std::uint32_t kK0 = 26;
  const auto emit_alone = [&rom](isa::Op op, std::initializer_list<std::int64_t> operands) {
    rom.emit(op, operands);
    rom.pad_to(rom.here() + 12);
  };
  emit_alone(isa::Op::kLui, {kK0, target >> 16});
  emit_alone(isa::Op::kOri, {kK0, kK0, target & 0xFFFF});
  emit_alone(isa::Op::kJr, {kK0});
}

}  // namespace

std::unique_ptr<Engine> SetUp::make_engine(bool for_waves) const {
  return sim::make_engine({.kind = EngineKind::kLockstep,
                           .configuration = isa::configuration(configuration),
                           .memory_latency = memory_latency,
                           .random_power_up = power_up != 0,
                           .checked = for_waves,
                           .seed = power_up});
}

Bytes Program::rom() const {
  MachineCode rom{isa::kResetVector};
  emit_far_jump(rom, code.base);
  rom.pad_to(isa::kExceptionVector);
  emit_far_jump(rom, handler.base);
  rom.pad_to(isa::kBootRom.base + isa::kBootRom.size);
  return Bytes::of(rom.base, rom.words);
}

void Program::load_into(Engine& engine) const {
  for (const Bytes& bytes : data) engine.write(bytes.address, bytes.data);
  engine.write(isa::kBootRom.base, rom().data);
  engine.write_words(code.base, code.words);
  engine.write_words(handler.base, handler.words);
  engine.set_host([](isa::Command, const isa::Operands& operands) { return operands[0] % 2 == 0; });
}

void prepare(Engine& engine, const SetUp& set_up, const Program& program) {
  engine.set_stalls(set_up.stalls);
  if (set_up.reset != 0) {
    engine.reset();
    program.load_into(engine);
    engine.run({.max_cycles = set_up.reset});
  }
  engine.reset();
  program.load_into(engine);
}

Verdict judge(Engine& engine, const SetUp& set_up, const Trial& trial) {
  Monitor monitor(engine, trial.input, trial.observer, set_up.stalls == 0 && set_up.halts == 0);
  const Debugging debugging;
  const std::uint64_t limit = trial.max_cycles != 0 ? trial.max_cycles : cycle_limit(set_up);
  const std::uint64_t patience =
      trial.stops_when_stuck ? std::min(limit, quiet_limit(set_up)) : limit;
  Verdict verdict{.stop = {StopReason::kCycleLimit}};
  const std::uint64_t& now = verdict.counts.cycles;
  while (verdict.stop.reason == StopReason::kCycleLimit && now < limit &&
         now - monitor.last_retirement() < patience) {
    verdict.stop = engine.run(
        {.max_cycles = std::min(limit - now, set_up.halts != 0 ? set_up.halts : kCyclesPerSlice),
         .observer = &monitor,
         .debugging = set_up.halts != 0 ? &debugging : nullptr,
         .halting_cycles = kCyclesPerSlice});
    verdict.counts = engine.statistics();
  }

  verdict.cycle = now;
  if (verdict.stop.reason == StopReason::kCycleLimit) {
    verdict.kind = Verdict::kHangs;
    verdict.cycle = monitor.last_retirement();
    verdict.stop.value = engine.registers().pc;
    verdict.stop.message = fmt::format(
        "it does not end: in cycle {} the pc is {:#010x}, and the last instruction retired in "
        "cycle {}",
        now, verdict.stop.value, verdict.cycle);
    return verdict;
  }
  if (verdict.stop.reason != StopReason::kMismatch) verdict.stop = monitor.conclude(verdict.stop);
  if (verdict.stop.reason != StopReason::kMismatch && verdict.counts.instructions_compared == 0) {
    verdict.stop = {StopReason::kMismatch, isa::kResetVector, "nothing was compared"};
  }
  if (verdict.stop.reason == StopReason::kMismatch) {
    verdict.kind = verdict.stop.in_npu ? Verdict::kNpuDiffers : Verdict::kCpuDiffers;
  }
  return verdict;
}

Verdict run_case(Engine& engine, const SetUp& set_up, const Program& program, const Trial& trial) {
  prepare(engine, set_up, program);
  return judge(engine, set_up, trial);
}

}  // namespace synapsex::sim
