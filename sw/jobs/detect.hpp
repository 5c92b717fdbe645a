#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sw/jobs/detector.hpp"
#include "sw/vision/precision.hpp"

namespace synapsex::jobs {

struct DetectRequest {
  /// Images and folders of them; or one set of labelled data, which is then scored.
  std::vector<std::filesystem::path> inputs;
  DetectorOptions options;
  std::filesystem::path out = "detections";
  bool no_images = false;
};

/// What the detector found in one image.
struct Finding {
  std::filesystem::path image;
  std::filesystem::path annotated;  ///< empty if none is written
  float aspect = 0;                 ///< as its labels state it
  std::string error;                ///< if it cannot be read
  nn::Shape shape;
  std::vector<vision::Detection> boxes;  ///< in its pixels, the best first
  sim::Statistics statistics;

  void fields(auto& archive) { archive(image, annotated, aspect, error, shape, boxes, statistics); }
};

struct Detected {
  std::vector<std::string> class_names;        ///< the detector's, then any others of the labels
  std::vector<Finding> findings;               ///< with their first guesses only
  std::optional<vision::Precision> precision;  ///< if there are labels
  std::filesystem::path results_file;          ///< empty if no image could be read
};

/// Writes the annotated images, the COCO results and, with labels, the precision-recall curves.
/// Throws std::runtime_error after an interrupt.
Detected detect(const Settings& settings, const DetectRequest& request, const Observer& observer);

}  // namespace synapsex::jobs
