#include "sw/jobs/regress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/base/stopwatch.hpp"
#include "sim/regress/case_file.hpp"
#include "sw/jobs/machine.hpp"
#include "sw/jobs/regress_coverage.hpp"
#include "sw/jobs/regress_failure.hpp"
#include "sw/jobs/regress_subject.hpp"
#include "sw/jobs/resume.hpp"
#include "sw/jobs/stale_rtl.hpp"
#include "sw/workers/workers.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;

/// Reading Verilator's counts takes as long as a usual round, so these rounds are longer.
constexpr std::uint32_t kProgramsInCoverageRound = 128;

struct Timed {
  sim::RoundResult result;
  double seconds = 0;

  void fields(auto& archive) { archive(result, seconds); }
};

struct RoundTask {
  static constexpr std::string_view kName = "regress";
  using Setup = Settings;
  using Request = sim::Round;
  using Result = Timed;

  explicit RoundTask(const Setup& /*settings*/) {}
  Result operator()(const Request& round) const {
    const Stopwatch stopwatch;
    return {sim::run_round(round), stopwatch.seconds()};
  }
};

struct FileTask {
  static constexpr std::string_view kName = "regress-file";
  using Setup = Settings;
  using Request = Subject;
  using Result = Timed;

  explicit FileTask(Setup setup) : settings(std::move(setup)) {}
  Result operator()(const Request& subject) const {
    const Stopwatch stopwatch;
    Result timed;
    const sim::Verdict verdict =
        run_subject(settings, subject,
                    {.coverage = subject.measures_coverage ? &timed.result.coverage : nullptr});
    timed.result.totals.add(verdict.counts);
    timed.result.totals.programs = 1;
    if (verdict.failed()) timed.result.failure = verdict.stop.message;
    timed.seconds = stopwatch.seconds();
    return timed;
  }

  Settings settings;
};

RunIdentity identify(const Settings& settings, const RegressRequest& request) {
  RunIdentity identity("regress", settings);
  identity.add(request.files, request.max_cycles, request.programs, request.seconds, request.round,
               request.configuration, request.memory_latency, request.coverage.empty());
  identity.add_file(request.image);
  for (const fs::path& file : request.files) {
    identity.add_program(load_program({file}));
    identity.add_file(fs::path(file).replace_extension(".in"));
  }
  return identity;
}

class Regression {
 public:
  Regression(const Settings& settings, const RegressRequest& request, const Observer& observer)
      : settings_(settings),
        request_(request),
        observer_(observer),
        journal_(identify(settings, request).journal(observer)) {}

  RegressResult run() {
    run_files();
    const bool limited = request_.programs != 0 || request_.seconds > 0 || request_.round;
    if ((request_.files.empty() || limited) && wants_more()) run_rounds();
    result_.seconds = journal_.seconds();

    // Only now, so that the workers do not compete with it.
    for (const auto& [test, explain] : failed_) {
      observer_.progress({"regress", 1, "shrinking"});
      result_.failures.push_back(explain());
      result_.tests[test].failure = result_.failures.back().text();
    }
    if (result_.totals.instructions == 0 || observer_.cancelled()) {
      result_.tests.push_back(
          {"regress", "runs to its end", 0, "it was interrupted, or compared nothing"});
    }
    if (!request_.junit.empty())
      write_file(request_.junit, report::junit_xml("regress", result_.tests));
    if (!request_.coverage.empty()) {
      result_.coverage_summary = coverage_summary(coverage_);
      write_file(request_.coverage, coverage_report(coverage_));
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool wants_more() const {
    return failed_.size() < request_.max_failures && !observer_.cancelled();
  }

  void take(Timed& timed, double fraction) {
    result_.totals.add(timed.result.totals);
    coverage_.add(std::move(timed.result.coverage));
    observer_.progress(
        {"regress", std::min(1.0, fraction),
         fmt::format("{} programs, {} mismatches", result_.totals.programs, failed_.size())});
  }

  void run_files() {
    const std::vector<Subject> subjects = subjects_of(settings_, request_);
    const auto next = [&](std::size_t index) {
      return index < subjects.size() ? std::optional(subjects[index]) : std::nullopt;
    };
    const auto done = [&](std::size_t index, Timed timed) {
      const Subject& subject = subjects[index];
      if (!timed.result.failure.empty()) {
        failed_.emplace_back(result_.tests.size(), [=, this] {
          return explain(settings_, request_, subject, timed.result.failure);
        });
      }
      result_.tests.push_back(
          {subject.file.string(), sim::describe(subject.set_up), timed.seconds});
      take(timed, static_cast<double>(index + 1) / static_cast<double>(subjects.size()));
      return wants_more();
    };
    workers::stream<FileTask>(pool_, settings_, next, done);
  }

  void run_rounds() {
    const bool covers = !request_.coverage.empty();
    const std::uint64_t length = covers ? kProgramsInCoverageRound : sim::kProgramsInRound;
    std::uint64_t programs = request_.programs;
    if (programs == 0 && request_.round) programs = length;
    if (programs == 0) programs = request_.seconds > 0 ? UINT64_MAX : kDefaultRegressPrograms;
    const auto round = [&](std::size_t index) {
      const std::uint64_t count =
          request_.round ? programs : std::min(programs - index * length, length);
      return sim::Round{settings_.seed,
                        request_.round.value_or(0) + index,
                        static_cast<std::uint32_t>(std::min<std::uint64_t>(count, INT32_MAX)),
                        request_.configuration,
                        request_.memory_latency,
                        covers};
    };
    const auto next = [&](std::size_t index) -> std::optional<sim::Round> {
      const bool late = request_.seconds > 0 && journal_.seconds() >= request_.seconds;
      if (index > 0 && (request_.round || late || index * length >= programs)) return std::nullopt;
      return round(index);
    };

    struct Passed {
      sim::Totals totals;
      double seconds = 0;
    };
    std::map<std::string, Passed> passed;
    std::uint64_t programs_done = 0;
    const auto done = [&](std::size_t index, Timed timed) {
      const sim::RoundResult& result = timed.result;
      if (result.failed_case) {
        failed_.emplace_back(result_.tests.size(),
                             [=, this, failed = round(index), index = *result.failed_case,
                              message = result.failure] {
                               return explain(settings_, request_, failed, index, message);
                             });
        result_.tests.push_back({"random." + result.configuration,
                                 fmt::format("round {}", round(index).number + 1), timed.seconds});
      } else {
        passed[result.configuration].totals.add(result.totals);
        passed[result.configuration].seconds += timed.seconds;
      }
      programs_done += result.totals.programs;
      take(timed, std::max(request_.seconds > 0 ? journal_.seconds() / request_.seconds : 0,
                           static_cast<double>(programs_done) / static_cast<double>(programs)));
      return wants_more();
    };
    workers::stream<RoundTask>(pool_, settings_, next, done);
    for (const auto& [name, sum] : passed) {
      result_.tests.push_back(
          {"random." + name, "rounds that agree", sum.seconds, "",
           fmt::format("{} programs, {} NPU jobs, {} instructions", sum.totals.programs,
                       sum.totals.npu_jobs, sum.totals.instructions)});
    }
  }

  const Settings& settings_;
  const RegressRequest& request_;
  const Observer& observer_;
  workers::Journal journal_;  ///< its clock counts earlier runs too
  workers::Pool pool_{settings_.jobs, observer_.interrupt, &journal_};
  RegressResult result_;
  sim::Coverage coverage_;
  /// The index of each failed test, and the work that explains it.
  std::vector<std::pair<std::size_t, std::function<RegressFailure()>>> failed_;
};

void check_outputs(const Settings& settings, const RegressRequest& request) {
  for (const fs::path& output : {request.junit, request.coverage, settings.vcd, settings.fst}) {
    if (output.empty()) continue;
    for (const fs::path& file : request.files) refuse_to_replace(output, {file, request.image});
    if (fs::is_directory(output) || !fs::is_directory(fs::absolute(output).parent_path())) {
      throw InputError("{}: name a file in a folder that exists", output.string());
    }
  }
  if (fs::exists(request.out) && !fs::is_directory(request.out)) {
    throw InputError("{}: --out must name a folder", request.out.string());
  }
}

}  // namespace

RegressResult regress(const Settings& settings, const RegressRequest& request,
                      const Observer& observer) {
  if (const std::optional<StaleRtl> stale = find_stale_rtl()) {
    throw InputError(
        "{} is not what this program was built from; run ./bootstrap build in {}, and touch the "
        "file first if it is older than the build",
        stale->file.string(), stale->checkout.string());
  }
  check_outputs(settings, request);
  const bool dumps = !settings.vcd.empty() || !settings.fst.empty();
  if (dumps && request.files.size() != 1) {
    throw InputError(
        "--vcd and --fst record one file's run; a failure gets its waveform without them");
  }
  RegressResult result = Regression(settings, request, observer).run();
  if (dumps && !observer.cancelled()) {
    record_subject(settings, subjects_of(settings, request).front(), {settings.vcd, settings.fst});
  }
  return result;
}

}  // namespace synapsex::jobs
