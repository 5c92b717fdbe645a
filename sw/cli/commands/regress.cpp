#include "sw/jobs/regress.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "models/base/error.hpp"
#include "sw/cli/command.hpp"
#include "sw/jobs/stale_rtl.hpp"
#include "sw/workers/workers.hpp"

namespace synapsex::cli {
namespace {

/// Set in the program that a rebuild starts, which then refuses rather than build again.
constexpr const char* kRebuilt = "SYNAPSEX_REBUILT";

/// If the RTL has been edited, builds this program again and becomes the new one.
void follow_rtl(Terminal& terminal) {
  if (workers::rank_count() > 1) return;  // the other ranks would stay on the old build
  const std::optional<jobs::StaleRtl> stale = jobs::find_stale_rtl();
  if (!stale || stale->build.empty() || std::getenv(kRebuilt) != nullptr) return;
  terminal.note(fmt::format("{} has changed; building first", stale->file.string()));
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  if (!jobs::rebuild(*stale)) throw InputError("the RTL does not build; see the messages above");

  std::vector<std::string> words;
  std::ifstream line("/proc/self/cmdline");
  for (std::string word; std::getline(line, word, '\0');) words.push_back(word);
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  setenv(kRebuilt, "1", 1);
  execv(program.c_str(), arguments.data());
}

report::Json json_of(const jobs::RegressFailure& failure) {
  return {{"name", failure.name},
          {"message", failure.message},
          {"set_up", failure.set_up},
          {"replay", failure.replay},
          {"shrunk", failure.shrunk},
          {"instructions", failure.instructions},
          {"shrink_seconds", failure.shrink_seconds},
          {"case", failure.file},
          {"waves", failure.dump},
          {"view", failure.view}};
}

class Regress final : public Command {
 public:
  Description describe() override {
    std::vector<std::string> configurations;
    for (const isa::Configuration& row : isa::configurations()) {
      configurations.emplace_back(row.name);
    }
    return {
        "regress",
        "Test the RTL against the golden model, with random cases or your own programs",
        "synapsex regress --seconds 60 --seed 7 --junit regress.xml",
        kSeed | kJobs | kWaves | kModel | kRestart,
        {{.name = "FILE",
          .value = &request_.files,
          .help = "Programs or saved cases; with any, random cases run only if a limit is given",
          .optional = true},
         {.name = "--programs",
          .value = &request_.programs,
          .help = "Stop after this many random programs and as many NPU jobs (default: 1000, "
                  "unless --seconds is given)",
          .least = 1},
         {.name = "--seconds",
          .value = &request_.seconds,
          .help = "Stop after this long",
          .least = 0.001},
         {.name = "--failures",
          .value = &request_.max_failures,
          .help = "Stop after this many failures",
          .least = 1},
         {"--config", &request_.configuration, "Test one configuration (default: all)", "NAME",
          configurations},
         {.name = "--mem-latency",
          .value = &request_.memory_latency,
          .help = "Cycles to external memory's first beat (default: random)",
          .least = 1,
          .most = sim::kMaxMemoryLatency},
         {.name = "--round",
          .value = &round_,
          .help = "Run only the round that a mismatch names",
          .least = 1},
         {"--image", &request_.image, "What your programs classify", "FILE"},
         {"--max-cycles", &request_.max_cycles, "The limit for each of your programs; 0 for none"},
         {"--out", &request_.out, "Where each failure's case and waveform go", "DIR"},
         {"--no-shrink", &no_shrink_, "Only report failures: no shrinking and no waveform"},
         {"--junit", &request_.junit, "Write the results as JUnit XML", "FILE"},
         {"--coverage", &request_.coverage, "Write a coverage report, as Markdown", "FILE"}}};
  }

  int run(Terminal& terminal) override {
    follow_rtl(terminal);
    if (round_ != 0) request_.round = round_ - 1;
    request_.explains = !no_shrink_;
    const jobs::RegressResult result = jobs::regress(settings, request_, terminal.observer());

    report::Json::Array failures;
    for (const jobs::RegressFailure& failure : result.failures) {
      terminal.print("{}\n", failure.text());
      failures.push_back(json_of(failure));
    }
    const std::size_t mismatches = failures.size();
    const bool interrupted = mismatches == 0 && Terminal::interrupted();
    const sim::Totals& totals = result.totals;
    terminal.write(result.coverage_summary);
    terminal.print("{}: {} programs, {} NPU jobs and {} instructions compared in {:.1f} s, {} {}\n",
                   interrupted       ? "Interrupted"
                   : result.passed() ? "Passed"
                                     : "Failed",
                   totals.programs, totals.npu_jobs, totals.instructions, result.seconds,
                   mismatches, mismatches == 1 ? "mismatch" : "mismatches");
    terminal.result({{"programs", totals.programs},
                     {"instructions_compared", totals.instructions},
                     {"npu_jobs_compared", totals.npu_jobs},
                     {"npu_commands_compared", totals.npu_commands},
                     {"mismatches", mismatches},
                     {"failures", failures},
                     {"cycles", totals.cycles},
                     {"seconds", result.seconds}});
    if (interrupted) return kInterrupted;
    return result.passed() ? kSuccess : kFailed;
  }

 private:
  jobs::RegressRequest request_;
  std::uint64_t round_ = 0;
  bool no_shrink_ = false;
};

}  // namespace

std::unique_ptr<Command> regress_command() { return std::make_unique<Regress>(); }

}  // namespace synapsex::cli
