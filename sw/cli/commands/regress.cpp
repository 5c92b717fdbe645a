#include "sw/jobs/regress.hpp"

#include "models/isa/configuration.hpp"
#include "sim/engine/engine.hpp"
#include "sw/cli/command.hpp"

namespace synapsex::cli {
namespace {

class Regress final : public Command {
 public:
  Description describe() override {
    std::vector<std::string> configurations;
    for (const isa::Configuration& row : isa::configurations())
      configurations.emplace_back(row.name);
    return {"regress",
            "Test the RTL against the golden model, with random programs and NPU jobs",
            "synapsex regress --seconds 60 --seed 7",
            kSeed | kJobs | kWaves,
            {{.name = "--programs",
              .value = &request_.programs,
              .help = "Stop after this many programs (default: 1000, unless --seconds is given)",
              .least = 1},
             {.name = "--seconds",
              .value = &request_.seconds,
              .help = "Stop after this long",
              .least = 0.001},
             {"--config", &request_.configuration, "Test one configuration (default: all)", "NAME",
              configurations},
             {.name = "--mem-latency",
              .value = &request_.memory_latency,
              .help = "Cycles to external memory's first beat (default: random)",
              .least = 1,
              .most = sim::kMaxMemoryLatency},
             {.name = "--round",
              .value = &round_,
              .help = "Replay the round that a mismatch names",
              .least = 1}}};
  }

  int run(Terminal& terminal) override {
    if (round_ != 0) request_.round = round_ - 1;
    const jobs::RegressResult result = jobs::regress(settings, request_, terminal.observer());

    report::Json::Array failures;
    for (const auto& [round, message] : result.failures) {
      terminal.print("Mismatch in {}\nReplay: {}\n\n", message, replay(round));
      failures.push_back({{"message", message}, {"replay", replay(round)}});
    }
    const std::size_t mismatches = failures.size();
    terminal.print("{}: {} programs, {} instructions and {} NPU jobs compared in {:.1f} s, {} {}\n",
                   result.passed() ? "Passed" : "Failed", result.programs,
                   result.instructions_compared, result.npu_jobs_compared, result.seconds,
                   mismatches, mismatches == 1 ? "mismatch" : "mismatches");
    terminal.result({{"programs", result.programs},
                     {"instructions_compared", result.instructions_compared},
                     {"npu_jobs_compared", result.npu_jobs_compared},
                     {"mismatches", mismatches},
                     {"failures", failures},
                     {"cycles", result.cycles},
                     {"seconds", result.seconds}});
    if (mismatches == 0 && Terminal::interrupted()) return kInterrupted;
    return result.passed() ? kSuccess : kFailed;
  }

 private:
  [[nodiscard]] std::string replay(std::uint64_t round) const {
    std::string line =
        fmt::format("synapsex regress --seed {} --round {}", settings.seed, round + 1);
    if (!request_.configuration.empty()) line += " --config " + request_.configuration;
    if (request_.memory_latency != 0)
      line += fmt::format(" --mem-latency {}", request_.memory_latency);
    return line;
  }

  jobs::RegressRequest request_;
  std::uint64_t round_ = 0;
};

}  // namespace

std::unique_ptr<Command> regress_command() { return std::make_unique<Regress>(); }

}  // namespace synapsex::cli
