#include "sim/regress/round.hpp"

#include <fmt/core.h>

#include <array>

#include "sim/regress/npu_jobs.hpp"
#include "sim/regress/random_program.hpp"

namespace synapsex::sim {
namespace {

/// Several times what the slowest program needs for each cycle of memory latency.
constexpr std::uint64_t kCycleLimitPerLatency = 500'000;

std::string describe(const EngineOptions& options) {
  return fmt::format("configuration {}, memory latency {}{}{}", options.configuration.name,
                     options.memory_latency, options.random_stalls ? ", random stalls" : "",
                     options.random_power_up ? ", random power-up" : "");
}

/// Adds the case that just ran to the result. False if it failed.
bool record(Engine& engine, const Stop& stop, bool needs_npu_job, RoundResult& result) {
  const Statistics counts = engine.statistics();
  result.instructions_compared += counts.instructions_compared;
  result.npu_jobs_compared += counts.npu_jobs_compared;
  result.cycles += counts.cycles;
  if (stop.reason == StopReason::kMismatch) {
    result.failure = stop.message;
  } else if (stop.reason != StopReason::kExit) {
    result.failure = fmt::format("it does not end; after {} cycles the pc is {:#010x}",
                                 counts.cycles, engine.registers().pc);
  } else if (counts.instructions_compared == 0 ||
             (needs_npu_job && counts.npu_jobs_compared == 0)) {
    result.failure = "nothing was compared";
  }
  return result.failure.empty();
}

}  // namespace

EngineOptions engine_options(const Round& round) {
  Random random(round.seed, 2 * round.number);
  const auto all = isa::configurations();
  const std::uint32_t latency = random.pick(std::array{1, 2, 3, 7, 20, 20, 45, 100});
  return {.kind = EngineKind::kLockstep,
          .configuration = round.configuration.empty() ? all[round.number % all.size()]
                                                       : isa::configuration(round.configuration),
          .memory_latency = round.memory_latency != 0 ? round.memory_latency : latency,
          .random_stalls = random.chance(0.7F),
          // Without it, `default` runs on the fast model, which needs testing too.
          .random_power_up = random.chance(0.7F),
          .seed = random.bits()};
}

RoundResult run_round(const Round& round, Engine& engine,
                      const std::function<void(std::uint32_t)>& before_case) {
  const EngineOptions options = engine_options(round);
  Random seeds(round.seed, 2 * round.number + 1);
  RoundResult result;
  const auto failed = [&](const std::string& what) {
    result.failure = fmt::format("{} ({}):\n{}", what, describe(options), result.failure);
    return result;
  };
  while (result.programs < round.programs) {
    if (result.programs++ > 0) engine.reset();
    before_case(++result.cases);
    random_program(seeds.bits()).load_into(engine);
    const Stop stop =
        engine.run({.max_cycles = kCycleLimitPerLatency * (options.memory_latency + 10)});
    if (!record(engine, stop, false, result)) {
      return failed(fmt::format("random program {}", result.programs));
    }

    engine.reset();
    before_case(++result.cases);
    const NpuJob job = random_npu_job(seeds.bits(), options.configuration);
    if (!record(engine, run_npu_job(engine, job), true, result)) return failed(job.description);
  }
  return result;
}

}  // namespace synapsex::sim
