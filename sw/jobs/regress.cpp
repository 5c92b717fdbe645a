#include "sw/jobs/regress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "models/base/error.hpp"
#include "sim/regress/round.hpp"
#include "sim/trace/wave_file.hpp"
#include "sw/workers/workers.hpp"

namespace synapsex::jobs {
namespace {

struct RoundTask {
  static constexpr std::string_view kName = "regress";
  using Setup = Settings;
  using Request = sim::Round;
  using Result = sim::RoundResult;

  explicit RoundTask(const Setup& /*settings*/) {}
  Result operator()(const Request& round) const {
    return sim::run_round(round, *sim::make_engine(sim::engine_options(round)));
  }
};

/// Runs the round again, and dumps the case that ended it.
void dump_last_case(const Settings& settings, const sim::Round& round, std::uint32_t last_case,
                    const Observer& observer) {
  sim::EngineOptions options = sim::engine_options(round);
  options.checked = true;
  const auto engine = sim::make_engine(options);
  sim::WaveFile file({.vcd = settings.vcd, .fst = settings.fst});
  sim::run_round(round, *engine, [&](std::uint32_t number) {
    if (number == last_case) file.start(*engine);
  });
  file.close();
  if (file.full()) {
    observer.note(
        fmt::format("the waves stop at their size limit, in cycle {}", file.last_cycle()));
  }
}

}  // namespace

RegressResult regress(const Settings& settings, const RegressRequest& request,
                      const Observer& observer) {
  const bool dumps = !settings.vcd.empty() || !settings.fst.empty();
  if (dumps && !request.round) {
    throw InputError("regress dumps the waves of one round; add the --round that a mismatch names");
  }
  using Clock = std::chrono::steady_clock;
  const auto elapsed = [start = Clock::now()] {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  std::uint64_t programs = request.programs;
  if (programs == 0) programs = request.seconds > 0 ? UINT64_MAX : kDefaultRegressPrograms;
  if (request.round) programs = std::min<std::uint64_t>(programs, sim::kProgramsInRound);
  const std::uint64_t first_round = request.round.value_or(0);

  const auto next = [&](std::size_t index) -> std::optional<sim::Round> {
    const std::uint64_t started = index * sim::kProgramsInRound;
    const bool late = request.seconds > 0 && elapsed() >= request.seconds && index > 0;
    if (started >= programs || late) return std::nullopt;
    const std::uint32_t count = std::min<std::uint64_t>(programs - started, sim::kProgramsInRound);
    return sim::Round{settings.seed, first_round + index, count, request.configuration,
                      request.memory_latency};
  };

  RegressResult total;
  const auto done = [&](std::size_t index, const sim::RoundResult& result) {
    total.programs += result.programs;
    total.instructions_compared += result.instructions_compared;
    total.npu_jobs_compared += result.npu_jobs_compared;
    total.cycles += result.cycles;
    if (!result.failure.empty()) total.failures.push_back({first_round + index, result.failure});
    if (dumps) dump_last_case(settings, *next(index), result.cases, observer);
    const double by_time = request.seconds > 0 ? elapsed() / request.seconds : 0;
    const double by_count = static_cast<double>(total.programs) / static_cast<double>(programs);
    observer.progress(
        {"regress", std::min(1.0, std::max(by_time, by_count)),
         fmt::format("{} programs, {} mismatches", total.programs, total.failures.size())});
    return total.failures.size() < kMaxRegressFailures;
  };

  workers::stream<RoundTask>({settings.jobs, observer.interrupt}, settings, next, done);
  total.seconds = elapsed();
  return total;
}

}  // namespace synapsex::jobs
