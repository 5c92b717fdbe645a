#include "sw/vision/training.hpp"

#include <algorithm>
#include <numeric>

#include "models/base/arithmetic.hpp"
#include "models/nn/calibration.hpp"
#include "models/nn/inference.hpp"
#include "models/nn/team.hpp"
#include "sw/data/images.hpp"
#include "sw/vision/letterbox.hpp"

namespace synapsex::vision {
namespace {

constexpr int kBatch = 16;
/// A run has about this many steps, unless that gives too few or too many epochs.
constexpr int kUsualSteps = 2000;
constexpr int kFewestEpochs = 15;
/// An epoch of a small set repeats it until it has this many samples.
constexpr int kShortestEpoch = 10 * kBatch;
constexpr std::size_t kCalibrationImages = 128;
constexpr std::size_t kValidationChunk = kBatch;
/// Every class starts at this logit, so that the background does not swamp the first steps.
constexpr float kFirstLogit = -5;

void append_input(const Example& example, nn::Shape input, std::vector<std::uint8_t>& inputs) {
  const data::Picture padded = letterbox(example.picture, input);
  inputs.insert(inputs.end(), padded.pixels.begin(), padded.pixels.end());
}

class Detecting final : public nn::Task {
 public:
  Detecting(const nn::Graph& graph, std::span<const Example> training,
            std::span<const Example> held_out, std::size_t scored_classes,
            const DetectorTraining& options)
      : input_(graph.layers.front().shape),
        grid_(graph.layers.back().shape),
        training_(training),
        held_out_(held_out),
        scored_classes_(scored_classes),
        options_(options),
        team_(options.threads) {}

  void prepare(std::span<const int> samples, Random& random,
               std::span<std::uint8_t> inputs) override {
    const std::uint64_t seed = random.bits();
    const std::size_t size = input_.size();
    scenes_.resize(samples.size());
    team_.each(static_cast<int>(samples.size()), [&](int at) {
      Random own(seed, at);
      scenes_[at] = compose_scene(training_, samples[at], input_, options_.flips, own,
                                  inputs.subspan(at * size, size));
    });
  }

  double loss(std::span<const int> /*samples*/, std::span<const float> outputs,
              std::span<float> gradient) override {
    const Loss total = measure_scenes(outputs, gradient);
    const auto share = static_cast<float>(1 / std::max<double>(total.objects, kBatch));
    for (float& slope : gradient) slope *= share;
    seen_ += total;
    return total.mean().total();
  }

  nn::Merit validate(const nn::FrozenNetwork& network) override {
    nn::FloatNetwork runner(network, options_.threads);
    PrecisionTally tally(scored_classes_);
    Loss total;
    for (std::size_t first = 0; first < held_out_.size(); first += kValidationChunk) {
      total += score(runner,
                     held_out_.subspan(first, std::min(kValidationChunk, held_out_.size() - first)),
                     tally);
    }
    latest_ = tally.result();
    const DetectorEpoch epoch{std::exchange(seen_, {}).mean(), total.mean(), latest_.map50,
                              latest_.map};
    if (std::isfinite(total.total())) options_.on_epoch(epochs.emplace_back(epoch));
    // On a few dozen images mAP@0.5 alone is mostly noise, and would pick a lucky early epoch.
    return {(epoch.map50 + epoch.map) / 2, epoch.validation.total()};
  }

  void keep() override { best = latest_; }

  void visit_state(const nn::StateVisitor& visitor) override {
    visitor(epochs, seen_, best.map50, best.map, best.objects);
    best.classes.resize(scored_classes_);
    for (auto& [objects, ap50, ap, curve] : best.classes) visitor(objects, ap50, ap, curve);
  }

  void resumed() override { std::ranges::for_each(epochs, options_.on_epoch); }

  std::vector<DetectorEpoch> epochs;
  Precision best;

 private:
  Loss measure_scenes(std::span<const float> outputs, std::span<float> gradient) {
    const std::size_t size = grid_.size();
    std::vector<Loss> losses(scenes_.size());
    team_.each(static_cast<int>(scenes_.size()), [&](int at) {
      const auto values = outputs.subspan(at * size, size);
      losses[at] = measure_loss(grid_, values, scenes_[at], assign(grid_, values, scenes_[at]),
                                gradient.subspan(at * size, size));
    });
    Loss total;
    for (const Loss& one : losses) total += one;
    return total;
  }

  Loss score(nn::FloatNetwork& runner, std::span<const Example> examples, PrecisionTally& tally) {
    std::vector<std::uint8_t> inputs;
    scenes_.clear();
    for (const Example& example : examples) {
      append_input(example, input_, inputs);
      const nn::Shape content = example.picture.shape;
      for (Object& object : scenes_.emplace_back(example.objects)) {
        object.box = object.box.scaled(1.0F * content.width / input_.width,
                                       1.0F * content.height / input_.height);
      }
    }
    const std::vector<float> outputs = runner.outputs(inputs, {.dropout = false});
    const std::size_t size = grid_.size();
    for (std::size_t at = 0; at < examples.size(); ++at) {
      tally.add(decode(grid_, std::span(outputs).subspan(at * size, size),
                       examples[at].picture.shape, {}),
                examples[at].objects);
    }
    std::vector<float> unused(outputs.size());
    return measure_scenes(outputs, unused);
  }

  nn::Shape input_;
  nn::Shape grid_;
  std::span<const Example> training_;
  std::span<const Example> held_out_;
  std::size_t scored_classes_;
  const DetectorTraining& options_;
  nn::Team team_;
  std::vector<std::vector<Object>> scenes_;  ///< of the batch in flight
  Loss seen_;
  Precision latest_;
};

std::vector<int> deck_of(int examples) {
  std::vector<int> deck(std::size_t{1} * examples * ceil_div(kShortestEpoch, examples));
  for (int at = 0; at < std::ssize(deck); ++at) deck[at] = at % examples;
  return deck;
}

}  // namespace

TrainedDetector train_detector(nn::Graph graph, std::span<const Example> training,
                               std::span<const Example> held_out, std::size_t scored_classes,
                               const DetectorTraining& options) {
  graph.input_zero = kPadding;
  graph.input_scale = 1.0F / 64;
  std::vector<int> deck = deck_of(static_cast<int>(training.size()));
  const int epochs =
      options.epochs > 0
          ? options.epochs
          : std::max<int>(kFewestEpochs, std::size_t{kUsualSteps} * kBatch / deck.size());
  // Scores climb late, as the rate falls, so only a long stall says that they will not.
  const nn::Hyperparameters hyper{.dropout = 0,
                                  .learning_rate = options.learning_rate,
                                  .batch = kBatch,
                                  .epochs = epochs,
                                  .patience = std::max(5, epochs / 3),
                                  .min_steps = 0,
                                  .augmentation = {.flip = options.flips != Flips::kNone}};
  nn::Control control = options.control;
  control.wind_down_epochs = std::max(2, epochs / 8);

  Detecting task(graph, training, held_out, scored_classes, options);
  nn::Fit fit = [&] {
    nn::Parameters parameters = nn::initial_parameters(graph, control.seed);
    std::ranges::fill(std::span(parameters.back().bias).subspan(kBoxValues), kFirstLogit);
    nn::Learner learner(graph, parameters, kBatch, options.threads);
    return nn::fit(learner, task, std::move(deck), hyper, control);
  }();

  std::vector<std::uint8_t> sample;
  for (const std::size_t index : data::spread(training.size(), kCalibrationImages)) {
    append_input(training[index], graph.layers.front().shape, sample);
  }
  nn::calibrate(fit.best, sample, options.threads);
  fit.best.layers.back().output = kOutputRange;
  return {std::move(fit), hyper, std::move(task.epochs), std::move(task.best)};
}

}  // namespace synapsex::vision
