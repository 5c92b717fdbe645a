// The training loop, for any loss: shuffling, the rate's schedule, early stopping, cancelling
// and resuming.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "models/base/error.hpp"
#include "models/base/random.hpp"
#include "models/nn/keeper.hpp"
#include "models/nn/learner.hpp"
#include "models/nn/specification.hpp"

namespace synapsex::nn {

struct Progress {
  int epoch = 0;  ///< counted from 1
  int epochs = 0;
  int step = 0;  ///< steps done in this epoch
  int steps = 0;
  double loss = 0;  ///< this epoch's mean so far
};

/// How good a network is on held-out data. The higher score wins, and then the lower loss.
struct Merit {
  double score = 0;
  double loss = 0;
};

/// What is learned.
class Task {
 public:
  virtual ~Task() = default;
  /// Writes the samples' inputs, augmented, end to end.
  virtual void prepare(std::span<const int> samples, Random& random,
                       std::span<std::uint8_t> inputs) = 0;
  /// Returns the mean loss of the samples just prepared, and writes its gradient.
  virtual double loss(std::span<const int> samples, std::span<const float> outputs,
                      std::span<float> gradient) = 0;
  /// Called at the end of each epoch.
  virtual Merit validate(const FrozenNetwork& network) = 0;
  /// Called when the network just validated is the best so far.
  virtual void keep() {}
  /// For a Keeper: all that the calls above leave for later steps, or for the result.
  virtual void visit_state(const StateVisitor& /*visitor*/) {}
  /// Called when a Keeper has restored that.
  virtual void resumed() {}
};

struct Control {
  std::uint64_t seed = 1;
  const std::atomic<bool>* cancel = nullptr;
  std::function<void(const Progress&)> on_step;
  Keeper* keeper = nullptr;  ///< lets a stopped run go on, to the result of a straight one
  int wind_down_epochs = 2;  ///< after patience runs out, while the rate falls to zero
};

struct Diverged : InputError {
  using InputError::InputError;
};

struct Fit {
  FrozenNetwork best;  ///< not calibrated
  int best_epoch = 0;  ///< counted from 1
  bool interrupted = false;
  double samples_per_second = 0;
};

/// An epoch visits each of `samples` once; list one twice to see it twice. A run that diverges ends
/// with its best epoch so far, or throws Diverged if it has none.
Fit fit(Learner& learner, Task& task, std::vector<int> samples, const Hyperparameters& hyper,
        const Control& control);

}  // namespace synapsex::nn
