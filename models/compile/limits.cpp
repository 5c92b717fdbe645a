#include "models/compile/limits.hpp"

#include <algorithm>

#include "models/base/error.hpp"
#include "models/nn/builder.hpp"

namespace synapsex::compile {
namespace {

using nn::LayerKind;

constexpr std::int64_t kLargestSide = 65535;
/// So many products of 255 and 127 still fit an accumulator.
constexpr std::int64_t kLongestSum = 65536;

void check_layer(const nn::Graph& graph, int index) {
  const nn::Layer& layer = graph.layers[index];
  const auto at_most = [&](std::int64_t value, std::int64_t limit, const char* what) {
    if (value <= limit) return;
    throw InputError("layer {} has {} {}, and the NPU's limit is {}; make it smaller", index, value,
                     what, limit);
  };
  const auto refuse = [&](const char* why) {
    throw InputError("layer {} cannot run on the NPU: {}", index, why);
  };
  const nn::Shape in = graph.layers[layer.inputs[0]].shape;
  const nn::Window& window = layer.window;
  at_most(std::max(in.channels, layer.shape.channels), kLargestSide, "channels");
  at_most(std::max({in.height, in.width, layer.shape.height, layer.shape.width, window.height,
                    window.width}),
          kLargestSide, "positions along one side");
  at_most(std::max({window.stride_y, window.stride_x, window.pad_top, window.pad_left}), 255,
          "pixels of stride or padding");
  at_most(std::int64_t{window.height} * window.width *
              (layer.kind == LayerKind::kConv ? in.channels : 1),
          kLongestSum, "terms in each sum");
  if (layer.kind == LayerKind::kLayerNorm) at_most(in.channels, isa::kMaxRowChannels, "channels");
  if (layer.kind == LayerKind::kAttention) {
    at_most(in.positions(), isa::kMaxRowChannels, "tokens");
    at_most(std::int64_t{in.positions()} * layer.heads, kLargestSide, "tokens times heads");
  }
  for (const int input : layer.inputs) {
    const bool normalised = graph.layers[input].kind == LayerKind::kLayerNorm;
    if (normalised && layer.kind != LayerKind::kDense) refuse("only dense may follow layer norm");
    if (origin(graph, input) == 0 &&
        (layer.kind == LayerKind::kAdd || layer.kind == LayerKind::kAttention)) {
      refuse("an addition or attention cannot read the image itself");
    }
  }
}

}  // namespace

void check_limits(const nn::Graph& graph, Head head) {
  nn::validate(graph);
  const int count = static_cast<int>(graph.layers.size());
  for (int index = 1; index < count; ++index) {
    if (graph.layers[index].kind != LayerKind::kReshape) check_layer(graph, index);
  }
  const nn::Layer& last = graph.layers[origin(graph, count - 1)];
  if (last.kind == LayerKind::kInput || last.kind == LayerKind::kLayerNorm) {
    throw InputError("the NPU cannot end a network on its input or on a layer norm");
  }
  if (head != Head::kClassifier) return;
  if (last.activation != nn::Activation::kNone || last.dropout) {
    throw InputError("a classifier's last layer gives logits; remove its activation and dropout");
  }
  if (last.shape.size() > static_cast<int>(isa::kMaxClasses)) {
    throw InputError("the network has {} classes, and the NPU's limit is {}", last.shape.size(),
                     isa::kMaxClasses);
  }
}

}  // namespace synapsex::compile
