#include "models/nn/metadata.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string_view>

#include "models/base/error.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/checkpoint.hpp"

using Json = nlohmann::json;

namespace synapsex {
namespace {

/// Enumerators are stored by name, so that adding one does not change what a file means.
template <typename Enum, std::size_t Count>
Enum enumerator(const Json& json, const std::array<const char*, Count>& names) {
  const auto found = std::ranges::find(names, json.get<std::string>());
  if (found == names.end()) throw InputError("{} is not a known kind of layer", json.dump());
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

#define SYNAPSEX_NAMED_ENUM(Enum, ...)                         \
  constexpr std::array k##Enum##Names{__VA_ARGS__};            \
  static void to_json(Json& json, Enum value) {                \
    json = k##Enum##Names.at(static_cast<std::size_t>(value)); \
  }                                                            \
  static void from_json(const Json& json, Enum& value) {       \
    value = enumerator<Enum>(json, k##Enum##Names);            \
  }

namespace isa {
#define SYNAPSEX_KEYWORD_NAME(name, code, text) text,
SYNAPSEX_NAMED_ENUM(LayerKeyword, SYNAPSEX_LAYER_KEYWORDS(SYNAPSEX_KEYWORD_NAME))
}  // namespace isa

namespace nn {

SYNAPSEX_NAMED_ENUM(LayerKind, "input", "dense", "conv", "depthwise", "max_pool", "average_pool",
                    "add", "add_constant", "layer_norm", "attention", "reshape")
SYNAPSEX_NAMED_ENUM(Activation, "none", "relu", "leaky_relu", "combined_step")

// A member added in a later version needs the _WITH_DEFAULT form, so that older files still load.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shape, height, width, channels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Window, height, width, stride_y, stride_x, pad_top, pad_left)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layer, kind, inputs, shape, window, heads, activation,
                                   leaky_slope, dropout)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Graph, layers, dropout, input_scale, input_zero)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LayerSpecification, size, keyword)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Specification, input, layers, heads, classes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Augmentation, flip, shift, degrees)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Hyperparameters, dropout, learning_rate, batch, epochs, patience,
                                   min_epochs, min_steps, validation_share, weight_decay,
                                   augmentation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Scores, count, accuracy, precision, recall, f1)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Evaluation, loss, scores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Epoch, training, validation)

static void to_json(Json& json, const FrozenLayer& layer) {
  json = {{"output", layer.output}, {"scores", layer.scores}};
  if (!layer.weight_scales.empty()) json["weight_scales"] = layer.weight_scales;
}
static void from_json(const Json& json, FrozenLayer& layer) {
  json.at("output").get_to(layer.output);
  json.at("scores").get_to(layer.scores);
  layer.weight_scales = json.value("weight_scales", std::vector<float>());
}

static void to_json(Json& json, const ConfusionMatrix& matrix) { json = matrix.rows(); }
static void from_json(const Json& json, ConfusionMatrix& matrix) {
  matrix = ConfusionMatrix(json.get<std::vector<std::vector<int>>>());
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(History, epochs, best_epoch, confusion, interrupted)

namespace {

constexpr std::string_view kFormat = "synapsex";

/// The metadata's keys that hold JSON, and the part of the model behind each.
template <typename AnyModel, typename Visit>
void each_part(AnyModel& model, const Visit& visit) {
  visit("structure", model.specification);
  visit("hyperparameters", model.specification.hyper);
  visit("graph", model.network.graph);
  visit("ranges", model.network.layers);
  visit("classes", model.class_names);
  visit("history", model.history);
  visit("notes", model.notes);
}

void check_consistent(const Model& model) {
  const Graph& graph = model.network.graph;
  validate(graph);
  validate(model.specification.hyper);
  const auto ordered = [](Range range) {
    return std::isfinite(range.high - range.low) && range.low <= range.high;
  };
  const auto measured = [&](const FrozenLayer& layer) {
    return ordered(layer.output) && ordered(layer.scores);
  };
  if (model.network.layers.size() != graph.layers.size() ||
      !std::ranges::all_of(model.network.layers, measured)) {
    throw InputError("its ranges do not match its layers");
  }
  const int classes = model.specification.classes;
  if (graph.layers.back().shape.size() != classes ||
      (!model.class_names.empty() && std::ssize(model.class_names) != classes)) {
    throw InputError("its class names do not match its outputs");
  }
  if (graph.layers.front().shape != model.specification.input) {
    throw InputError("it gives two different input shapes");
  }
  const History& history = model.history;
  if (history.best_epoch < 0 || history.best_epoch > std::ssize(history.epochs) ||
      (history.confusion.classes() != 0 && history.confusion.classes() != classes)) {
    throw InputError("its training history does not match the network");
  }
}

}  // namespace

Metadata describe(const Model& model) {
  Metadata metadata{{"format", std::string(kFormat)},
                    {"version", std::to_string(kCheckpointVersion)},
                    {"preprocessing", model.preprocessing}};
  each_part(model, [&](const char* key, const auto& part) {
    // A folder's name need not be UTF-8, and that must not cost the user their training.
    metadata[key] = Json(part).dump(-1, ' ', false, Json::error_handler_t::replace);
  });
  return metadata;
}

Model read_metadata(const Metadata& metadata) {
  const auto text = [&](const char* key) -> const std::string& {
    const auto found = metadata.find(key);
    if (found == metadata.end()) throw InputError("its metadata has no '{}'", key);
    return found->second;
  };
  if (!metadata.contains("format") || text("format") != kFormat) {
    throw InputError("it is a safetensors file from another program");
  }
  if (const int version = Json::parse(text("version")); version > kCheckpointVersion) {
    throw InputError("it has format version {} and needs a newer SynapseX, as this one reads {}",
                     version, kCheckpointVersion);
  }
  Model model;
  model.preprocessing = text("preprocessing");
  each_part(model, [&](const char* key, auto& part) { Json::parse(text(key)).get_to(part); });
  check_consistent(model);
  return model;
}

}  // namespace nn
}  // namespace synapsex
