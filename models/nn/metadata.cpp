#include "models/nn/metadata.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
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

/// The library's own conversions would wrap or truncate a number that does not suit its type.
template <typename Value>
void read(const Json& json, Value& value) {
  if constexpr (std::is_same_v<Value, int> || std::is_same_v<Value, float>) {
    using Limits = std::numeric_limits<Value>;
    const auto number = json.get<double>();
    if (number < Limits::lowest() || number > Limits::max() ||
        (Limits::is_integer && number != std::floor(number))) {
      throw InputError("the number {} in its header is out of range", number);
    }
  }
  json.get_to(value);
}

template <typename Item>
void read(const Json& json, std::vector<Item>& items) {
  const auto& array = json.get_ref<const Json::array_t&>();
  items.clear();
  for (const Json& item : array) read(item, items.emplace_back());
}

}  // namespace

#define SYNAPSEX_WRITE(member) json[#member] = value.member;
#define SYNAPSEX_READ(member) read(json.at(#member), value.member);
#define SYNAPSEX_STORED(Type, ...)                                         \
  static void to_json(Json& json, const Type& value) {                     \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(SYNAPSEX_WRITE, __VA_ARGS__)) \
  }                                                                        \
  static void from_json(const Json& json, Type& value) {                   \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(SYNAPSEX_READ, __VA_ARGS__))  \
  }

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

// A member added in a later version must be optional, as "weight_scales" is, for older files.
SYNAPSEX_STORED(Shape, height, width, channels)
SYNAPSEX_STORED(Window, height, width, stride_y, stride_x, pad_top, pad_left)
SYNAPSEX_STORED(Layer, kind, inputs, shape, window, heads, activation, leaky_slope, dropout)
SYNAPSEX_STORED(Graph, layers, dropout, input_scale, input_zero)
SYNAPSEX_STORED(Range, low, high)
SYNAPSEX_STORED(LayerSpecification, size, keyword)
SYNAPSEX_STORED(Specification, input, layers, heads, classes)
SYNAPSEX_STORED(Augmentation, flip, shift, degrees)
SYNAPSEX_STORED(Hyperparameters, dropout, learning_rate, batch, epochs, patience, min_epochs,
                min_steps, validation_share, weight_decay, augmentation)
SYNAPSEX_STORED(Scores, count, accuracy, precision, recall, f1)
SYNAPSEX_STORED(Evaluation, loss, scores)
SYNAPSEX_STORED(Epoch, training, validation)

static void to_json(Json& json, const FrozenLayer& layer) {
  json = {{"output", layer.output}, {"scores", layer.scores}};
  if (!layer.weight_scales.empty()) json["weight_scales"] = layer.weight_scales;
}
static void from_json(const Json& json, FrozenLayer& layer) {
  read(json.at("output"), layer.output);
  read(json.at("scores"), layer.scores);
  if (json.contains("weight_scales")) read(json["weight_scales"], layer.weight_scales);
}

static void to_json(Json& json, const ConfusionMatrix& matrix) { json = matrix.rows(); }
static void from_json(const Json& json, ConfusionMatrix& matrix) {
  std::vector<std::vector<int>> rows;
  read(json, rows);
  std::int64_t total = 0;
  for (const std::vector<int>& row : rows) {
    for (const int count : row) {
      if (count < 0 || (total += count) > std::numeric_limits<int>::max() / 2) {
        throw InputError("its confusion matrix has a count that is out of range");
      }
    }
  }
  matrix = ConfusionMatrix(std::move(rows));
}
SYNAPSEX_STORED(History, epochs, best_epoch, confusion, interrupted)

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
      (history.confusion.classes() != 0 &&
       history.confusion.classes() != std::ssize(model.class_names))) {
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
  int version = 0;
  read(Json::parse(text("version")), version);
  if (version > kCheckpointVersion) {
    throw InputError("it has format version {} and needs a newer SynapseX, as this one reads {}",
                     version, kCheckpointVersion);
  }
  Model model;
  model.preprocessing = text("preprocessing");
  each_part(model, [&](const char* key, auto& part) { read(Json::parse(text(key)), part); });
  check_consistent(model);
  return model;
}

}  // namespace nn
}  // namespace synapsex
