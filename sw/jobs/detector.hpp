// A trained detector on an engine: pictures in, boxes out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "sim/engine/engine.hpp"
#include "sw/data/imaging.hpp"
#include "sw/jobs/job.hpp"
#include "sw/vision/box.hpp"

namespace synapsex::jobs {

struct DetectorOptions {
  std::filesystem::path program;  ///< empty: asm/detection.asm
  std::string prefix = "detector";
  double min_score = 0.3;
  double max_overlap = 0.5;  ///< of two boxes of one class that overlap more, the weaker goes
  std::uint32_t max_boxes = 300;

  void fields(auto& archive) { archive(program, prefix, min_score, max_overlap, max_boxes); }
};

/// Throws InputError if `settings.model` has no usable detector.
std::vector<std::string> detector_classes(const Settings& settings, const DetectorOptions& options);

/// The weights are read and quantised once. Like every engine, it belongs to one thread.
class Detector {
 public:
  /// Throws InputError if `settings.model` has no usable detector, or it does not fit the NPU.
  explicit Detector(const Settings& settings, const DetectorOptions& options = {},
                    Observer observer = {});
  ~Detector();

  [[nodiscard]] const std::vector<std::string>& class_names() const;
  /// Runs the program on a grey or RGB picture of any size. The boxes are in its pixels, the best
  /// first. Throws std::runtime_error after a fault, a mismatch or an interrupt.
  std::vector<vision::Detection> operator()(const data::Picture& picture);
  /// The same with the weak boxes and second guesses too, which average precision needs.
  std::vector<vision::Detection> all_guesses(const data::Picture& picture);
  /// Of the last picture.
  [[nodiscard]] const sim::Statistics& statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace synapsex::jobs
