#include "sw/jobs/evolve.hpp"

#include <fmt/format.h>

#include <charconv>

#include "models/base/error.hpp"
#include "models/base/text.hpp"
#include "sw/cli/command.hpp"

namespace synapsex::cli {
namespace {

/// Whole numbers with `separator` between them; one stands for all.
template <std::size_t kCount>
std::array<int, kCount> numbers(std::string_view text, char separator, std::string_view usage) {
  std::array<int, kCount> values{};
  const char* next = text.data();
  const char* const last = next + text.size();
  for (std::size_t at = 0; at < kCount; ++at) {
    const auto [end, error] = std::from_chars(next, last, values[at]);
    if (error != std::errc{}) break;
    if (end == last && at == 0) values.fill(values[0]);
    if (end == last && (at == 0 || at + 1 == kCount)) return values;
    if (end == last || *end != separator) break;
    next = end + 1;
  }
  throw InputError("{}, not '{}'", usage, text);
}

class Evolve final : public Command {
 public:
  Description describe() override {
    settings.engine.clear();
    return {"evolve",
            "Evolve a network that paints a picture",
            "synapsex evolve fruits.jpg --seconds 10 --render 512 --out fruits",
            kSeed | kJobs | kEngine | kHardware | kWaves,
            {{"TARGET_IMAGE", &request_.target, "The picture to mimic"},
             {"--out", &request_.out, "Folder for the results", "DIR"},
             {"--force", &request_.force, "Replace the results of an earlier run"},
             {"--resume", &request_.resume, "Go on from the checkpoint in that folder"},
             {.name = "--seconds",
              .value = &request_.seconds,
              .help = "Stop after this long (default: 20, unless --generations is given)",
              .least = 0.001},
             {.name = "--generations",
              .value = &request_.generations,
              .help = "Stop at this generation, counting those before a resume",
              .least = 1},
             {.name = "--target-fitness",
              .value = &request_.target_fitness,
              .help = "Stop at this share of similar pixels",
              .most = 1},
             {"--size", &request_.size, "Width and height at which to work"},
             {"--render", &renders_, "Also paint at this size; may be repeated", "N|WxH"},
             {"--colour-space,--color-space", &request_.colour_space,
              "In which pixels are compared", "", std::vector<std::string>{"rgb", "hls"}},
             {"--tolerance", &tolerance_,
              "For all channels or for each; of 255, and hue in degrees", "N|A,B,C"},
             {.name = "--detail",
              .value = &request_.detail,
              .help = "Cells across the finest grid of inputs (default: half the size, up to 32)",
              .least = 1},
             {"--population", &request_.population, "Networks in all"},
             {"--islands", &request_.islands, "Groups that breed apart, each on a core or a rank"},
             {"--max-layers", &request_.max_layers, "The input and output layers count"},
             {"--max-nodes", &request_.max_nodes, "In a hidden layer"},
             {"--max-weight", &request_.max_weight, "Largest size of a weight"},
             {.name = "--work-limit",
              .value = &request_.work_limit,
              .help = "Multiply-adds for one network's picture",
              .least = 1},
             {"--npu", &request_.npu,
              "Use only the NPU's operations, save the winner, and paint on --engine (default: "
              "lockstep)"}}};
  }

  int run(Terminal& terminal) override {
    request_.tolerance = numbers<3>(tolerance_, ',', "--tolerance takes N or A,B,C");
    for (const std::string& size : renders_) {
      request_.renders.push_back(numbers<2>(lower_case(size), 'x', "--render takes N or WxH"));
    }
    const bool names_hardware =
        !settings.engine.empty() || !settings.vcd.empty() || !settings.fst.empty();
    if (names_hardware && !request_.npu && !request_.resume) {
      throw InputError("--engine, --vcd and --fst are for painting on the NPU; add --npu");
    }
    if (settings.engine.empty()) settings.engine = "lockstep";
    const jobs::EvolveResult result = jobs::evolve(settings, request_, terminal.observer());
    const jobs::EvolveFrame& best = result.best;
    terminal.print("Fitness {:.3f} in generation {}, with layers of {} nodes\n", best.fitness,
                   best.generation, fmt::format("{}", fmt::join(best.widths, ", ")));
    terminal.print("Evaluated {:.1f} million pixels in {:.1f} s\n", result.pixel_evaluations / 1e6,
                   best.seconds);
    report::Json json{{"fitness", best.fitness},
                      {"generations", best.generation},
                      {"pixel_evaluations", result.pixel_evaluations},
                      {"seconds", best.seconds},
                      {"layers", best.widths},
                      {"files", result.files}};
    if (const auto& npu = result.npu) {
      terminal.print("On the NPU ({}): fitness {:.3f}, in {} cycles at a memory latency of {}\n",
                     settings.engine, npu->fitness, npu->cycles, settings.memory_latency);
      json.add("npu", {{"engine", settings.engine},
                       {"fitness", npu->fitness},
                       {"largest_difference", npu->largest_difference},
                       {"cycles", npu->cycles},
                       {"mem_latency", settings.memory_latency},
                       {"npu_jobs_compared", npu->jobs_compared}});
    }
    terminal.print("The pictures, figures and checkpoint are in {}\n",
                   printable(request_.out.string()));
    terminal.result(json);
    if (!result.interrupted) return kSuccess;
    terminal.note("interrupted; --resume goes on from here");
    return kInterrupted;
  }

 private:
  jobs::EvolveRequest request_;
  std::string tolerance_ = std::to_string(request_.tolerance[0]);
  std::vector<std::string> renders_;
};

}  // namespace

std::unique_ptr<Command> evolve_command() { return std::make_unique<Evolve>(); }

}  // namespace synapsex::cli
