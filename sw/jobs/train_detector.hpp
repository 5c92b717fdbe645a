#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sw/jobs/job.hpp"
#include "sw/report/json.hpp"
#include "sw/vision/training.hpp"

namespace synapsex::jobs {

struct TrainDetectorRequest {
  std::filesystem::path data;
  std::filesystem::path validation;  ///< empty: the data's own split, or else a share of its images
  int epochs = 0;                    ///< 0: to suit the number of images
  int size = 0;                      ///< the input's longer side; 0: to suit the objects
  int channels = 64;
  double learning_rate = vision::kDetectorRate;
  vision::Flips flips = vision::Flips::kHorizontal;
};

struct TrainDetectorResult {
  std::filesystem::path weights;
  std::vector<std::string> class_names;  ///< the detector's, then any others of the validation set
  std::size_t held_out = 0;              ///< images
  vision::TrainedDetector trained;
  report::Json metrics;  ///< as saved beside the weights
};

/// Saves the detector in `settings.model`. After an interrupt it saves the best epoch so far under
/// another prefix, and throws std::runtime_error.
TrainDetectorResult train_detector(const Settings& settings, const TrainDetectorRequest& request,
                                   const Observer& observer);

}  // namespace synapsex::jobs
