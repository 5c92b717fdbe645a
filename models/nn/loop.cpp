#include "models/nn/loop.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "models/base/arithmetic.hpp"
#include "models/base/error.hpp"
#include "models/base/stopwatch.hpp"

namespace synapsex::nn {
namespace {

/// Rises from zero while Adam's moments settle, then falls to zero along a cosine.
double rate_share(long step, long steps) {
  constexpr double kLongestWarmUp = 200;
  const double warm_up = std::min(steps / 10.0, kLongestWarmUp);
  return std::min(1.0, (step + 1) / warm_up) * (1 + std::cos(std::numbers::pi * step / steps)) / 2;
}

class Run {
 public:
  Run(Learner& learner, Task& task, std::vector<int> samples, const Hyperparameters& hyper,
      const Control& control)
      : learner_(learner),
        task_(task),
        hyper_(hyper),
        control_(control),
        random_(control.seed, kStream),
        deck_(std::move(samples)),
        steps_(std::max<int>(ceil_div(deck_.size(), learner.batch()),
                             ceil_div(hyper.min_steps, hyper.epochs))),
        epochs_(hyper.epochs),
        batch_(learner.batch()),
        inputs_(batch_.size() * learner.graph().layers.front().shape.size()),
        gradient_(batch_.size() * learner.graph().layers.back().shape.size()) {}

  /// False if the loss stops being finite.
  bool train_epoch(int epoch) {
    const Stopwatch stopwatch;
    double total = 0;
    dealt_ = deck_.size();
    for (int step = 1; step <= steps_ && std::isfinite(total); ++step) {
      total += train_step();
      if (control_.on_step) control_.on_step({epoch, epochs_, step, steps_, total / step});
      if (cancelled()) break;
    }
    seconds_ += stopwatch.seconds();
    return std::isfinite(total);
  }

  /// Ends the run after `epoch`, with the rate falling to zero on the way. A stall at a high rate
  /// is mostly that rate's noise, so stopping dead would give up points of accuracy.
  void wind_down_to(int epoch) {
    if (epoch >= epochs_) return;
    epochs_ = epoch;
    wind_down_start_ = done_;
  }

  [[nodiscard]] int epochs() const { return epochs_; }
  [[nodiscard]] bool cancelled() const { return control_.cancel != nullptr && *control_.cancel; }
  [[nodiscard]] long steps_done() const { return done_; }
  [[nodiscard]] double samples_per_second() const { return done_ * learner_.batch() / seconds_; }

 private:
  /// Apart from the streams that give each layer its first weights.
  static constexpr std::uint64_t kStream = 1 << 20;

  double train_step() {
    for (int& sample : batch_) {
      if (dealt_ == deck_.size()) {
        random_.shuffle(deck_);
        dealt_ = 0;
      }
      sample = deck_[dealt_++];
    }
    task_.prepare(batch_, random_, inputs_);
    const double loss = task_.loss(batch_, learner_.forward(inputs_, random_.word()), gradient_);
    double share = rate_share(done_, long{steps_} * hyper_.epochs);
    if (wind_down_start_) {
      const long end = long{steps_} * epochs_;
      share *= double(end - done_) / (end - *wind_down_start_);
    }
    ++done_;
    learner_.backward(gradient_, hyper_.learning_rate * share, hyper_.weight_decay);
    return loss;
  }

  Learner& learner_;
  Task& task_;
  const Hyperparameters& hyper_;
  const Control& control_;
  Random random_;
  std::vector<int> deck_;
  std::size_t dealt_ = 0;
  int steps_;  ///< in an epoch
  int epochs_;
  std::optional<long> wind_down_start_;
  long done_ = 0;
  std::vector<int> batch_;
  std::vector<std::uint8_t> inputs_;
  std::vector<float> gradient_;
  double seconds_ = 0;
};

}  // namespace

Fit fit(Learner& learner, Task& task, std::vector<int> samples, const Hyperparameters& hyper,
        const Control& control) {
  validate(hyper);
  if (samples.empty()) throw InputError("there is nothing to train on");
  Run run(learner, task, std::move(samples), hyper, control);
  Fit result;
  std::optional<Merit> best;
  int last_gain = 0;
  for (int epoch = 1; epoch <= run.epochs() && !result.interrupted; ++epoch) {
    if (!run.train_epoch(epoch)) break;
    result.interrupted = run.cancelled();
    if (result.interrupted && best) break;  // part of an epoch counts only if there is no other

    FrozenNetwork network = learner.freeze();
    const Merit merit = task.validate(network);
    if (!std::isfinite(merit.loss)) break;
    const bool gained = !best || merit.score > best->score;
    if (gained) last_gain = epoch;
    if (gained || (merit.score == best->score && merit.loss < best->loss)) {
      best = merit;
      result.best = std::move(network);
      result.best_epoch = epoch;
      task.keep();
    }
    const bool may_stop = epoch >= hyper.min_epochs && run.steps_done() >= hyper.min_steps;
    if (may_stop && hyper.patience > 0 && epoch - last_gain >= hyper.patience) {
      run.wind_down_to(epoch + control.wind_down_epochs);
    }
  }
  if (!best) {
    throw Diverged("training diverged at a learning rate of {}; try a tenth of that",
                   hyper.learning_rate);
  }
  result.samples_per_second = run.samples_per_second();
  return result;
}

}  // namespace synapsex::nn
