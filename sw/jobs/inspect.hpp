// A closer look at a trained set: at its answer for one image, or its answers for a folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "sw/data/imaging.hpp"
#include "sw/jobs/classify.hpp"

namespace synapsex::jobs {

/// A picture that can be sent to another process.
struct Preview : data::Picture {
  void fields(auto& archive) { archive(shape, pixels); }
};

/// As a viewer shows it, shrunk if it is larger than `side` pixels either way.
Preview preview(const std::filesystem::path& image, int side);

struct Inspection {
  std::vector<std::string> class_names;
  Verdict verdict;
  std::vector<Preview> inputs;  ///< what the networks take, once for each shape
  std::uint64_t macs = 0;       ///< useful ones, as `bench` counts them
  double utilisation = 0;       ///< those, as a share of what the array could do in the cycles
  double roofline_share = 0;    ///< the fewest cycles that the array and the bus allow, likewise

  void fields(auto& archive) {
    archive(class_names, verdict, inputs, macs, utilisation, roofline_share);
  }
};

/// Classifies with the last set that finished training. Throws InputError for an unreadable image.
Inspection inspect(const Settings& settings, const std::filesystem::path& image,
                   std::uint32_t passes, const Observer& observer);

/// Records the start of that classification in `folder`, and opens the NPU's view in GTKWave.
/// Returns what to tell the user.
std::string inspect_waves(Settings settings, const std::filesystem::path& image,
                          const std::filesystem::path& folder, const Observer& observer);

struct Review {
  std::vector<std::string> class_names;
  std::vector<std::vector<int>> confusion;  ///< [actual][predicted]
  nn::Scores scores;
  std::vector<TestedImage> images;
  bool held_out = false;  ///< the folder has a split for testing; else its training images are used

  void fields(auto& archive) { archive(class_names, confusion, scores, images, held_out); }
};

/// Tests that set, on the tlm engine, on any folder that `train` takes.
Review review(Settings settings, const std::filesystem::path& folder, const Observer& observer);

}  // namespace synapsex::jobs
