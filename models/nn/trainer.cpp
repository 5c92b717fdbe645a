#include "models/nn/trainer.hpp"

#include <algorithm>
#include <cmath>

#include "models/base/error.hpp"
#include "models/nn/augment.hpp"
#include "models/nn/calibration.hpp"
#include "models/nn/inference.hpp"
#include "models/nn/loss.hpp"

namespace synapsex::nn {
namespace {

constexpr std::size_t kCalibrationImages = 512;
constexpr std::size_t kValidationChunk = 1024;

std::vector<std::uint8_t> gather(const ImageSet& images, std::span<const int> indices) {
  std::vector<std::uint8_t> bytes;
  bytes.reserve(indices.size() * images.shape.size());
  for (const int index : indices) {
    bytes.insert(bytes.end(), images.image(index).begin(), images.image(index).end());
  }
  return bytes;
}

/// Gives the input a mean near zero and a deviation near one.
void standardise(Graph& graph, std::span<const std::uint8_t> pixels) {
  constexpr double kLeastDeviation = 16;
  std::uint64_t total = 0;
  std::uint64_t squares = 0;
  for (const std::uint8_t pixel : pixels) {
    total += pixel;
    squares += pixel * pixel;
  }
  const double mean = double(total) / pixels.size();
  const double variance = double(squares) / pixels.size() - mean * mean;
  graph.input_zero = std::lround(mean);
  graph.input_scale = 1 / std::sqrt(std::max(variance, kLeastDeviation * kLeastDeviation));
}

Parameters resume(Graph& graph, const FrozenNetwork& start) {
  const auto bare = [](Layer layer) {
    layer.batch_norm = false;
    return layer;
  };
  if (!std::ranges::equal(graph.layers, start.graph.layers, {}, bare, bare)) {
    throw InputError("the weights to go on from belong to a network of another structure");
  }
  graph.input_zero = start.graph.input_zero;
  graph.input_scale = start.graph.input_scale;
  Parameters parameters;
  for (const FrozenLayer& layer : start.layers) parameters.push_back({layer.weights, layer.bias});
  return parameters;
}

/// Repeats the images of small classes, by the square root of the imbalance: enough that no class
/// is ignored, and not so much that its few images are merely memorised.
std::vector<int> rebalance(const ImageSet& images, std::span<const int> indices) {
  std::vector<double> counts(images.class_names.size());
  for (const int index : indices) ++counts[images.labels[index]];
  const double largest = std::ranges::max(counts);
  std::vector<int> samples;
  for (const int index : indices) {
    samples.insert(samples.end(), std::lround(std::sqrt(largest / counts[images.labels[index]])),
                   index);
  }
  return samples;
}

/// The loss and the confusion matrix of the samples seen so far.
struct Tally {
  explicit Tally(int classes) : confusion(classes) {}

  /// Returns the samples' total loss, and writes each one's gradient.
  double add(const ImageSet& images, std::span<const int> samples, std::span<const float> logits,
             std::span<float> gradient) {
    const std::size_t classes = confusion.classes();
    double total = 0;
    for (std::size_t at = 0; at < samples.size(); ++at) {
      const auto own = logits.subspan(at * classes, classes);
      const int label = images.labels[samples[at]];
      total += cross_entropy(own, label, gradient.subspan(at * classes, classes));
      confusion.add(label, std::ranges::max_element(own) - own.begin());
    }
    loss += total;
    return total;
  }

  [[nodiscard]] Evaluation evaluation() const {
    const Scores scores = confusion.scores();
    return {loss / scores.count, scores};
  }

  ConfusionMatrix confusion;
  double loss = 0;
};

class Classification final : public Task {
 public:
  Classification(const Specification& specification, const ImageSet& images,
                 std::span<const int> held_out, const TrainOptions& options)
      : specification_(specification),
        images_(images),
        held_out_(held_out),
        options_(options),
        training_(specification.classes) {}

  void prepare(std::span<const int> samples, Random& random,
               std::span<std::uint8_t> inputs) override {
    const std::size_t size = images_.shape.size();
    for (std::size_t at = 0; at < samples.size(); ++at) {
      apply_warp(draw_warp(specification_.hyper.augmentation, random), images_.shape,
                 images_.image(samples[at]), inputs.subspan(at * size, size));
    }
  }

  double loss(std::span<const int> samples, std::span<const float> outputs,
              std::span<float> gradient) override {
    const double total = training_.add(images_, samples, outputs, gradient);
    for (float& slope : gradient) slope /= samples.size();
    return total / samples.size();
  }

  Merit validate(const FrozenNetwork& network) override {
    const ImageSet& images = options_.validation != nullptr ? *options_.validation : images_;
    FloatNetwork runner(network, options_.threads);
    Tally tally(specification_.classes);
    for (std::size_t first = 0; first < held_out_.size(); first += kValidationChunk) {
      const auto chunk =
          held_out_.subspan(first, std::min(kValidationChunk, held_out_.size() - first));
      const std::vector<float> logits = runner.outputs(gather(images, chunk), {.dropout = false});
      std::vector<float> unused(logits.size());
      tally.add(images, chunk, logits, unused);
    }
    const Epoch epoch{std::exchange(training_, Tally(specification_.classes)).evaluation(),
                      tally.evaluation()};
    if (std::isfinite(tally.loss)) {
      history_.epochs.push_back(epoch);
      latest_ = std::move(tally.confusion);
      if (options_.on_epoch) options_.on_epoch(epoch);
    }
    return {epoch.validation.scores.f1, epoch.validation.loss};
  }

  void keep() override { history_.confusion = latest_; }

  void visit_state(const StateVisitor& visitor) override {
    visitor(history_.epochs, training_.loss, history_.confusion, training_.confusion);
  }

  void resumed() override {
    int number = 0;
    for (const Epoch& epoch : history_.epochs) {
      if (options_.on_step) {
        options_.on_step({++number, specification_.hyper.epochs, 1, 1, epoch.training.loss});
      }
      if (options_.on_epoch) options_.on_epoch(epoch);
    }
  }

  [[nodiscard]] const History& history() const { return history_; }

 private:
  const Specification& specification_;
  const ImageSet& images_;
  std::span<const int> held_out_;
  const TrainOptions& options_;
  Tally training_;
  ConfusionMatrix latest_;
  History history_;
};

}  // namespace

void check_images(const Specification& specification, const ImageSet& images) {
  const Shape has = images.shape;
  const Shape wants = specification.input;
  if (has != wants) {
    throw InputError("the images are {}x{}x{}, but the network takes {}x{}x{}", has.height,
                     has.width, has.channels, wants.height, wants.width, wants.channels);
  }
  if (std::ssize(images.class_names) != specification.classes) {
    throw InputError("the images have {} classes, but the network has {}",
                     images.class_names.size(), specification.classes);
  }
  const auto known = [&](int label) { return label >= 0 && label < specification.classes; };
  if (images.labels.empty() || !std::ranges::all_of(images.labels, known) ||
      images.pixels.size() != images.labels.size() * has.size()) {
    throw InputError("the image set is empty, or its labels do not match its images");
  }
}

Trained train(const Specification& specification, const ImageSet& images,
              const TrainOptions& options) {
  const Hyperparameters& hyper = specification.hyper;
  Graph graph = build_graph(specification);
  check_images(specification, images);
  if (options.validation != nullptr) check_images(specification, *options.validation);
  Split split = split_images(images, options.validation, hyper.validation_share, options.seed);

  Random(options.seed).shuffle(split.training);
  const std::vector<std::uint8_t> sample = gather(
      images, std::span(split.training).first(std::min(kCalibrationImages, split.training.size())));
  standardise(graph, sample);

  Classification task(specification, images, split.validation, options);
  Fit result = [&] {
    // The first weights and then the learner are freed as soon as they have served.
    Learner learner(graph,
                    options.start != nullptr ? resume(graph, *options.start)
                                             : initial_parameters(graph, options.seed),
                    hyper.batch, options.threads);
    return fit(learner, task, rebalance(images, split.training), hyper,
               {options.seed, options.cancel, options.on_step, options.keeper});
  }();
  calibrate(result.best, sample, options.threads);

  Model model{specification, std::move(result.best), images.class_names, {}, task.history()};
  model.history.best_epoch = result.best_epoch;
  model.history.interrupted = result.interrupted;
  return {std::move(model), result.samples_per_second};
}

}  // namespace synapsex::nn
