#include "sim/regress/round.hpp"

#include <array>

#include "sim/regress/functional_coverage.hpp"
#include "sim/regress/random_program.hpp"

namespace synapsex::sim {
namespace {

SetUp set_up_of(const Round& round, Random& random) {
  const auto all = isa::configurations();
  const std::uint32_t latency = random.pick(std::array{1, 2, 3, 7, 20, 20, 45, 100});
  return {.configuration = round.configuration.empty()
                               ? std::string(all[round.number % all.size()].name)
                               : round.configuration,
          .memory_latency = round.memory_latency != 0 ? round.memory_latency : latency,
          // Without it, `default` runs on the fast model, which needs testing too.
          .power_up = random.chance(0.7F) ? random.word() | 1 : 0};
}

}  // namespace

RandomCase random_case(const Round& round, std::uint32_t index) {
  Random of_round(round.seed, round.number);
  RandomCase drawn{set_up_of(round, of_round)};
  Random random(of_round.bits(), index);
  if (random.chance(0.7F)) drawn.set_up.stalls = random.word() | 1;
  // A halt empties the pipeline, so the next must leave time for a few slow fetches.
  if (random.chance(0.1F))
    drawn.set_up.halts = 8 * drawn.set_up.memory_latency + random.between(100, 500);
  if (random.chance(0.15F)) drawn.set_up.reset = random.between(20, 4000);
  if (index % 2 == 0) {
    drawn.program = random_program(random.bits());
  } else {
    drawn.job = random_npu_job(random.bits(), isa::configuration(drawn.set_up.configuration));
    drawn.program = drawn.job->program();
  }
  return drawn;
}

void Totals::add(const Statistics& counts) {
  add(Totals{.instructions = counts.instructions_compared,
             .npu_commands = counts.npu_jobs_compared,
             .cycles = counts.cycles});
}

void Totals::add(const Totals& other) {
  programs += other.programs;
  npu_jobs += other.npu_jobs;
  instructions += other.instructions;
  npu_commands += other.npu_commands;
  cycles += other.cycles;
}

RoundResult run_round(const Round& round) {
  RoundResult result;
  std::unique_ptr<Engine> engine;
  FunctionalCoverage functional;
  for (std::uint32_t index = 0; index < 2 * round.programs && !result.failed_case; ++index) {
    const RandomCase drawn = random_case(round, index);
    if (!engine) engine = drawn.set_up.make_engine();
    result.configuration = drawn.set_up.configuration;
    const Verdict verdict = run_case(*engine, drawn.set_up, drawn.program,
                                     {.observer = round.measures_coverage ? &functional : nullptr});
    ++(drawn.job ? result.totals.npu_jobs : result.totals.programs);
    result.totals.add(verdict.counts);
    if (round.measures_coverage) functional.ran(drawn.set_up, drawn.job ? &*drawn.job : nullptr);

    if (verdict.failed()) {
      result.failure = verdict.stop.message;
    } else if (drawn.job && verdict.counts.npu_jobs_compared != drawn.job->calls.size()) {
      result.failure = "not every command of the job was compared";
    }
    if (!result.failure.empty()) result.failed_case = index;
  }
  if (round.measures_coverage && engine) {
    result.coverage = functional.bins();
    result.coverage.add(rtl_coverage(*engine));
  }
  return result;
}

}  // namespace synapsex::sim
