// The two jobs that use a trained set: classifying images, and testing on labelled ones.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "models/nn/metrics.hpp"
#include "sw/jobs/classifier.hpp"

namespace synapsex::jobs {

/// The uncertainty above which an answer is flagged, by default.
inline constexpr double kUnsureAbove = 0.4;

struct ClassifyRequest {
  std::vector<std::filesystem::path> images;  ///< a folder stands for the images in it
  ClassifierOptions options;
  std::filesystem::path plot;  ///< an SVG file for the means and variances; may be empty
};

Classified classify(const Settings& settings, const ClassifyRequest& request,
                    const Observer& observer);

struct TestRequest {
  std::filesystem::path data;
  ClassifierOptions options;
  std::uint64_t limit = 0;     ///< 0 for all images; else spread evenly over them
  std::uint64_t checked = 2;   ///< images that run again in lockstep, after the tlm engine
  std::filesystem::path plot;  ///< an SVG file for the confusion matrix; may be empty
};

struct NetworkAccuracy {
  std::uint32_t id = 0;
  double accuracy = 0;
};

struct TestedImage {
  std::filesystem::path file;
  int actual = 0;
  int predicted = 0;
  double uncertainty = 0;

  void fields(auto& archive) { archive(file, actual, predicted, uncertainty); }
};

struct TestResult {
  std::vector<std::string> class_names;
  nn::ConfusionMatrix confusion;
  double float_accuracy = 0;
  std::vector<NetworkAccuracy> networks;
  std::size_t least_sure_count = 0;  ///< a tenth of the images, rounded up
  double least_sure_error_rate = 0;
  Compared compared;
  std::vector<std::string> errors;  ///< one for each unreadable image
  std::vector<TestedImage> images;  ///< what the confusion matrix counts
};

/// Throws std::runtime_error if lockstep finds a mismatch.
TestResult test(const Settings& settings, const TestRequest& request, const Observer& observer);

}  // namespace synapsex::jobs
