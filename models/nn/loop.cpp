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
        deck_(std::move(samples)),
        steps_(std::max<int>(ceil_div(deck_.size(), learner.batch()),
                             ceil_div(hyper.min_steps, hyper.epochs))),
        at_{.random = Random(control.seed, kStream), .epochs = hyper.epochs},
        batch_(learner.batch()),
        inputs_(batch_.size() * learner.graph().layers.front().shape.size()),
        gradient_(batch_.size() * learner.graph().layers.back().shape.size()) {}

  Fit complete() && {
    if (control_.keeper != nullptr && control_.keeper->restore(state())) task_.resumed();
    bool interrupted = false;
    while (!at_.ended && !interrupted) {
      const bool finite = train_epoch();
      interrupted = finite && cancelled();
      if (interrupted) offer(Keeper::Moment::kInterrupt);
      if (interrupted && at_.best) break;  // part of an epoch counts only if there is no other
      at_.ended = !finite || !validate_epoch() || ++at_.epoch > at_.epochs;
      at_.step = 0;
      at_.total_loss = 0;
    }
    if (!at_.best) {
      throw Diverged("training diverged at a learning rate of {}; try a tenth of that",
                     hyper_.learning_rate);
    }
    if (!interrupted) offer(Keeper::Moment::kEnd);
    return {std::move(best_), at_.best_epoch, interrupted,
            at_.steps_done * learner_.batch() / at_.seconds};
  }

 private:
  /// Apart from the streams that give each layer its first weights.
  static constexpr std::uint64_t kStream = 1 << 20;

  struct Position {
    Random random;
    int epochs = 0;
    int epoch = 1;
    int step = 0;           ///< steps done in this epoch
    double total_loss = 0;  ///< of those
    std::size_t dealt = 0;
    long steps_done = 0;
    double seconds = 0;
    std::optional<long> wind_down_start;
    std::optional<Merit> best;
    int best_epoch = 0;
    int last_gain = 0;
    bool ended = false;
  };

  [[nodiscard]] bool cancelled() const { return control_.cancel != nullptr && *control_.cancel; }

  Keeper::State state() {
    return [this](const StateVisitor& visitor) {
      visitor(at_);
      if (at_.best && best_.layers.empty()) best_ = learner_.freeze();  // for its graph
      for (FrozenLayer& layer : best_.layers) visitor(layer.weights, layer.bias);
      task_.visit_state(visitor);
      if (at_.ended) return;
      visitor(deck_);
      learner_.visit_state(visitor);
    };
  }

  void offer(Keeper::Moment moment) {
    if (control_.keeper != nullptr) control_.keeper->offer(state(), moment);
  }

  /// False if the loss stops being finite.
  bool train_epoch() {
    if (at_.step == 0) at_.dealt = deck_.size();
    while (at_.step < steps_) {
      const Stopwatch stopwatch;
      at_.total_loss += train_step();
      ++at_.step;
      at_.seconds += stopwatch.seconds();
      if (control_.on_step) {
        control_.on_step({at_.epoch, at_.epochs, at_.step, steps_, at_.total_loss / at_.step});
      }
      if (!std::isfinite(at_.total_loss)) return false;
      if (cancelled()) break;
      offer(Keeper::Moment::kStep);
    }
    return true;
  }

  double train_step() {
    for (int& sample : batch_) {
      if (at_.dealt == deck_.size()) {
        at_.random.shuffle(deck_);
        at_.dealt = 0;
      }
      sample = deck_[at_.dealt++];
    }
    task_.prepare(batch_, at_.random, inputs_);
    const double loss = task_.loss(batch_, learner_.forward(inputs_, at_.random.word()), gradient_);
    double share = rate_share(at_.steps_done, long{steps_} * hyper_.epochs);
    if (at_.wind_down_start) {
      const long end = long{steps_} * at_.epochs;
      share *= double(end - at_.steps_done) / (end - *at_.wind_down_start);
    }
    ++at_.steps_done;
    learner_.backward(gradient_, hyper_.learning_rate * share, hyper_.weight_decay);
    return loss;
  }

  /// False if the loss is not finite.
  bool validate_epoch() {
    FrozenNetwork network = learner_.freeze();
    const Merit merit = task_.validate(network);
    if (!std::isfinite(merit.loss)) return false;
    const bool gained = !at_.best || merit.score > at_.best->score;
    if (gained) at_.last_gain = at_.epoch;
    if (gained || (merit.score == at_.best->score && merit.loss < at_.best->loss)) {
      at_.best = merit;
      at_.best_epoch = at_.epoch;
      best_ = std::move(network);
      task_.keep();
    }
    const bool may_stop = at_.epoch >= hyper_.min_epochs && at_.steps_done >= hyper_.min_steps;
    if (may_stop && hyper_.patience > 0 && at_.epoch - at_.last_gain >= hyper_.patience) {
      wind_down_to(at_.epoch + control_.wind_down_epochs);
    }
    return true;
  }

  /// Ends the run after `epoch`, with the rate falling to zero on the way. A stall at a high rate
  /// is mostly that rate's noise, so stopping dead would give up points of accuracy.
  void wind_down_to(int epoch) {
    if (epoch >= at_.epochs) return;
    at_.epochs = epoch;
    at_.wind_down_start = at_.steps_done;
  }

  Learner& learner_;
  Task& task_;
  const Hyperparameters& hyper_;
  const Control& control_;
  std::vector<int> deck_;
  int steps_;  ///< in an epoch
  Position at_;
  FrozenNetwork best_;
  std::vector<int> batch_;
  std::vector<std::uint8_t> inputs_;
  std::vector<float> gradient_;
};

}  // namespace

Fit fit(Learner& learner, Task& task, std::vector<int> samples, const Hyperparameters& hyper,
        const Control& control) {
  validate(hyper);
  if (samples.empty()) throw InputError("there is nothing to train on");
  return Run(learner, task, std::move(samples), hyper, control).complete();
}

}  // namespace synapsex::nn
