// Trains a detector from scratch, on the loop that the classifiers use.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/nn/loop.hpp"
#include "sw/vision/head.hpp"
#include "sw/vision/precision.hpp"
#include "sw/vision/scenes.hpp"

namespace synapsex::vision {

inline constexpr double kDetectorRate = 0.01;

struct DetectorEpoch {
  Loss training;  ///< gathered while learning, on augmented scenes
  Loss validation;
  double map50 = 0;
  double map = 0;
};

struct DetectorTraining {
  int epochs = 0;  ///< 0: to suit the number of examples
  float learning_rate = kDetectorRate;
  Flips flips = Flips::kHorizontal;
  int threads = 1;
  nn::Control control;
  std::function<void(const DetectorEpoch&)> on_epoch = [](const DetectorEpoch&) {};
};

struct TrainedDetector {
  nn::Fit fit;  ///< its `best` is calibrated
  nn::Hyperparameters hyper;
  std::vector<DetectorEpoch> epochs;
  Precision precision;  ///< of the best epoch, in float, on the held-out examples
};

/// Held-out objects may be of classes beyond the graph's, up to `scored_classes`.
TrainedDetector train_detector(nn::Graph graph, std::span<const Example> training,
                               std::span<const Example> held_out, std::size_t scored_classes,
                               const DetectorTraining& options);

}  // namespace synapsex::vision
