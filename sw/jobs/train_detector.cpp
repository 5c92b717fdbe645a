#include "sw/jobs/train_detector.hpp"

#include <algorithm>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/compile/lower.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/checkpoint.hpp"
#include "sw/jobs/dataset.hpp"
#include "sw/jobs/detection_report.hpp"
#include "sw/jobs/training_keeper.hpp"
#include "sw/report/set_files.hpp"
#include "sw/vision/examples.hpp"
#include "sw/vision/network.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;
using report::Json;

constexpr int kMetricsVersion = 1;
constexpr double kHeldOutShare = 0.1;
constexpr double kTolerableTooSmall = 0.1;

struct Data {
  vision::AnnotatedSet training;
  vision::AnnotatedSet validation;
};

vision::Source require_source(const fs::path& place, const vision::Layout& layout,
                              const std::optional<vision::Source>& split, std::string_view name) {
  if (layout.whole) return *layout.whole;
  if (split) return *split;
  if (std::error_code unreadable; !fs::exists(place, unreadable)) {
    throw InputError("{}: there is no such folder", place.string());
  }
  if (layout.training || layout.validation || layout.test) {
    throw InputError("{}: it has splits, but no {} among them; give the split's own folder",
                     place.string(), name);
  }
  throw InputError(
      "{}: it is neither YOLO data (images/ and labels/) nor COCO data (images/ and "
      "annotations.json); for a folder of images for each class, use train",
      place.string());
}

bool has_objects(const vision::AnnotatedSet& set) {
  return std::ranges::any_of(set.count_objects(), [](std::size_t count) { return count > 0; });
}

vision::AnnotatedSet load_boxes(const vision::Source& source) {
  vision::AnnotatedSet set = vision::load_annotated(source);
  if (has_objects(set)) return set;
  throw InputError("{}: it gives no image a box{}", source.labels.string(),
                   source.is_coco() ? "" : "; each image NAME.jpg needs its NAME.txt there");
}

Data load_data(const TrainDetectorRequest& request, std::uint64_t seed, const Observer& observer) {
  const vision::Layout layout = vision::find_layout(request.data);
  for (const std::string& note : layout.notes) observer.note(note);
  Data data{load_boxes(require_source(request.data, layout, layout.training, "train/"))};
  std::optional<vision::Source> validation = layout.validation;
  if (!request.validation.empty()) {
    const vision::Layout other = vision::find_layout(request.validation);
    validation = require_source(request.validation, other, other.validation, "val/");
  }
  if (validation) data.validation = load_boxes(*validation);
  if (validation && vision::keep_apart(data.training, data.validation)) {
    vision::adopt_classes(data.validation, data.training.class_names);
    data.validation.notes.push_back(
        fmt::format("{} picks the best epoch", validation->labels.string()));
  } else {
    data.validation = {.class_names = data.training.class_names,
                       .images = vision::hold_out(data.training, kHeldOutShare, seed)};
    if (!has_objects(data.validation)) {
      throw InputError("{}: no image with a box can be spared for validation; add images or --val",
                       request.data.string());
    }
  }
  for (const auto* set : {&data.training, &data.validation}) {
    for (const std::string& note : set->notes) observer.note(note);
  }
  return data;
}

void add_examples(RunIdentity& identity, const vision::AnnotatedSet& set,
                  std::span<const vision::Example> examples) {
  identity.add(set.class_names, examples.size());
  for (const auto& [picture, objects] : examples) {
    std::string boxes;
    for (const auto& [box, label, crowd] : objects) {
      boxes += workers::pack(box) + workers::pack(label) + workers::pack(crowd);
    }
    identity.add(picture.shape);
    identity.add_contents(picture.pixels, boxes);
  }
}

vision::TrainedDetector learn(const Settings& settings, const TrainDetectorRequest& request,
                              const Data& data, TrainingKeeper& keeper, const Observer& observer) {
  const data::Effort effort = file_effort(settings, observer, "reading images");
  const nn::Shape input = vision::choose_input(data.training, request.size, effort);
  nn::Graph graph = vision::detector_graph(
      input, static_cast<int>(data.training.class_names.size()), request.channels);
  compile::check_fits(graph, isa::configuration(settings.configuration), compile::Head::kTensor);
  const auto training = vision::read_examples(data.training.images, input, effort);
  const auto held_out = vision::read_examples(data.validation.images, input, effort);
  observer.note(fmt::format("training at {}x{} on {} images, and validating on {} others",
                            input.width, input.height, training.size(), held_out.size()));
  if (const double small = vision::share_too_small(training); small > kTolerableTooSmall) {
    observer.note(
        fmt::format("{:.0f}% of the objects are under {} pixels at that size; raise --size",
                    100 * small, vision::kStride));
  }

  RunIdentity identity("train-detector", settings);
  identity.add(input, request.epochs, request.channels, request.learning_rate, request.flips);
  add_examples(identity, data.training, training);
  add_examples(identity, data.validation, held_out);
  keeper.begin(identity);

  double map50 = 0;
  const auto on_step = [&](const nn::Progress& at) {
    observer.progress({"training the detector",
                       (at.epoch - 1 + 1.0 * at.step / at.steps) / at.epochs,
                       fmt::format("epoch {}/{}, loss {:.2f}, mAP@0.5 {:.3f}", at.epoch, at.epochs,
                                   at.loss, map50)});
  };
  return vision::train_detector(
      std::move(graph), training, held_out, data.validation.class_names.size(),
      {.epochs = request.epochs,
       .learning_rate = static_cast<float>(request.learning_rate),
       .flips = request.flips,
       .threads = settings.jobs,
       .control = {settings.seed, observer.interrupt, on_step, &keeper},
       .on_epoch = [&](const vision::DetectorEpoch& epoch) { map50 = epoch.map50; }});
}

Json describe(const Data& data, const vision::TrainedDetector& trained) {
  const nn::Graph& graph = trained.fit.best.graph;
  const nn::Shape input = graph.layers.front().shape;
  Json::Array history;
  for (const vision::DetectorEpoch& epoch : trained.epochs) history.push_back(to_json(epoch));
  return {{"format", "synapsex-detector-metrics"},
          {"version", kMetricsVersion},
          {"classes", data.training.class_names},
          {"width", input.width},
          {"height", input.height},
          {"parameters", nn::parameter_count(graph)},
          {"macs", nn::mac_count(graph)},
          {"training_images", data.training.images.size()},
          {"val_images", data.validation.images.size()},
          {"epochs", trained.epochs.size()},
          {"best_epoch", trained.fit.best_epoch},
          {"val_map50", trained.precision.map50},
          {"val_map", trained.precision.map},
          {"val_classes", class_precisions(trained.precision, data.validation.class_names)},
          {"history", history}};
}

/// The weights are one file, which is replaced in one step.
void save(const TrainDetectorResult& result, const std::string& checkpoint) {
  const fs::path folder = result.weights.parent_path();
  const std::string prefix = result.weights.stem();
  const report::FolderLock lock(folder, true);
  if (fs::exists(result.weights)) {
    write_file(vision::detector_file(folder, prefix + "-backup"), read_file(result.weights));
  }
  write_file(result.weights, checkpoint);
  write_file(folder / (prefix + "_metrics.json"), result.metrics.text());
  write_file(
      folder / (prefix + "_training.svg"),
      detector_curves(result.trained.epochs, result.trained.fit.best_epoch, result.held_out));
}

}  // namespace

TrainDetectorResult train_detector(const Settings& settings, const TrainDetectorRequest& request,
                                   const Observer& observer) {
  const Data data = load_data(request, settings.seed, observer);
  require_writable_folder(settings.model, "--model");
  TrainingKeeper keeper(settings, observer);
  TrainDetectorResult result{.class_names = data.validation.class_names,
                             .held_out = data.validation.images.size(),
                             .trained = learn(settings, request, data, keeper, observer)};
  const nn::Fit& fit = result.trained.fit;
  const std::string prefix =
      fmt::format("{}{}", vision::kDetectorPrefix, fit.interrupted ? "-interrupted" : "");
  result.weights = vision::detector_file(settings.model, prefix);
  result.metrics = describe(data, result.trained);
  save(result, nn::encode_checkpoint(vision::make_detector(fit.best, data.training.class_names,
                                                           result.trained.hyper)));
  if (!fit.interrupted) return result;
  observer.note(fmt::format("the best weights so far are in {}; use them with --prefix {}",
                            result.weights.lexically_normal().string(), prefix));
  throw std::runtime_error("interrupted");
}

}  // namespace synapsex::jobs
