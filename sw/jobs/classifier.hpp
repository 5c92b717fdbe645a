// Runs a classification program once for each image, on as many workers as there are.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "sw/jobs/job.hpp"
#include "sw/jobs/machine.hpp"
#include "sw/jobs/verdict.hpp"

namespace synapsex::workers {
class Journal;
}

namespace synapsex::jobs {

class RunIdentity;

struct ClassifierOptions {
  std::filesystem::path program;  ///< empty: asm/classification.asm
  std::string prefix;             ///< empty: the program's own, or else the last finished set
  std::uint32_t passes = isa::kDefaultPasses;
  std::uint64_t max_cycles = kDefaultMaxCycles;
  bool with_float = false;  ///< fill Verdict::float_label

  void fields(auto& archive) { archive(program, prefix, passes, max_cycles, with_float); }
};

struct Classified {
  std::vector<std::string> class_names;  ///< empty while no image has been readable
  std::vector<Verdict> verdicts;

  void fields(auto& archive) { archive(class_names, verdicts); }
};

/// A verdict for each image, in order; fewer after an interrupt. The first run on the RTL is the
/// one that waves record. `on_classes` hears of the classes as soon as they are known.
Classified run_classifier(
    const Settings& settings, const ClassifierOptions& options,
    std::span<const std::filesystem::path> images, const Observer& observer,
    const std::function<void(const std::vector<std::string>&)>& on_classes = [](const auto&) {},
    workers::Journal* journal = nullptr);

/// Of a run_classifier call: the program, the weights and the images.
RunIdentity identify_classifier(const Settings& settings, const ClassifierOptions& options,
                                std::span<const std::filesystem::path> images);

/// What lockstep compared over some verdicts.
struct Compared {
  std::size_t images = 0;
  std::uint64_t instructions = 0;
  std::uint64_t npu_jobs = 0;

  void add(const sim::Statistics& run);
};

Compared count_compared(std::span<const Verdict> verdicts);

}  // namespace synapsex::jobs
