// Trains a classifier.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "models/nn/images.hpp"
#include "models/nn/loop.hpp"
#include "models/nn/model.hpp"

namespace synapsex::nn {

/// The callbacks run on the calling thread.
struct TrainOptions {
  std::uint64_t seed = 1;  ///< picks the split too, so give each member of an ensemble its own
  int threads = 1;         ///< never changes the result
  const ImageSet* validation = nullptr;       ///< in place of a split; same classes, same order
  const FrozenNetwork* start = nullptr;       ///< weights to go on from; same structure
  const std::atomic<bool>* cancel = nullptr;  ///< ends the run, which keeps its best so far
  std::function<void(const Progress&)> on_step;
  std::function<void(const Epoch&)> on_epoch;
  /// After it has restored a run, the callbacks first hear the end of each earlier epoch.
  Keeper* keeper = nullptr;
};

struct Trained {
  Model model;                    ///< the best epoch's weights, calibrated
  double samples_per_second = 0;  ///< over the training steps alone
};

/// Throws InputError unless the images have the shape and the classes that the network has.
void check_images(const Specification& specification, const ImageSet& images);

/// Throws what `check_images` and `fit` do.
Trained train(const Specification& specification, const ImageSet& images,
              const TrainOptions& options = {});

}  // namespace synapsex::nn
