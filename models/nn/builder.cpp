#include "models/nn/builder.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "models/base/error.hpp"

namespace synapsex::nn {
namespace {

bool within(std::int64_t value, std::int64_t low) {
  return value >= low && value <= kMaxTensorValues;
}

bool fits(Shape shape) {
  return within(shape.height, 1) && within(shape.width, 1) && within(shape.channels, 1) &&
         double{1} * shape.height * shape.width * shape.channels <= kMaxTensorValues;
}

bool fits(const Window& window) {
  return fits(Shape{window.height, window.width, 1}) && within(window.stride_y, 1) &&
         within(window.stride_x, 1) && within(window.pad_top, 0) && within(window.pad_left, 0);
}

int taps(const Layer& layer) { return layer.window.height * layer.window.width; }

/// Whether the first and last windows along one axis each touch the input.
bool touches(std::int64_t outputs, int stride, int size, int padding, int inputs) {
  return padding < size && (outputs - 1) * stride - padding < inputs;
}

std::string_view window_fault(const Layer& layer, Shape in) {
  const Window& window = layer.window;
  const Shape out = layer.shape;
  if (!fits(window) || !within(std::int64_t{taps(layer)} * out.positions(), 1)) {
    return "its window is empty or too large";
  }
  if (layer.kind != LayerKind::kConv && out.channels != in.channels) {
    return "it must keep its input's channels";
  }
  const bool touching =
      touches(out.height, window.stride_y, window.height, window.pad_top, in.height) &&
      touches(out.width, window.stride_x, window.width, window.pad_left, in.width);
  return layer.kind != LayerKind::kMaxPool || touching ? "" : "a window holds only padding";
}

std::string_view shape_fault(const Graph& graph, const Layer& layer) {
  const Shape in = graph.layers[layer.inputs.front()].shape;
  const Shape out = layer.shape;
  bool agrees = false;
  switch (layer.kind) {
    case LayerKind::kInput:
      break;
    case LayerKind::kConv:
    case LayerKind::kDepthwise:
    case LayerKind::kMaxPool:
    case LayerKind::kAveragePool:
      return window_fault(layer, in);
    case LayerKind::kDense:
      agrees = out == Shape{in.height, in.width, out.channels};
      break;
    case LayerKind::kAdd:
    case LayerKind::kAddConstant:
    case LayerKind::kLayerNorm:
      agrees = out == in && out == graph.layers[layer.inputs.back()].shape;
      break;
    case LayerKind::kAttention:
      if (layer.heads < 1 || out.channels % layer.heads != 0) {
        return "its heads do not divide its width";
      }
      if (!fits(Shape{out.positions(), out.positions(), layer.heads})) {
        return "it has too many tokens";
      }
      agrees = in == Shape{out.height, out.width, 3 * out.channels};
      break;
    case LayerKind::kReshape:
      agrees = out.size() == in.size() && layer.activation == Activation::kNone && !layer.dropout;
      break;
  }
  if (layer.window != Window{}) return "its kind has no window";
  return agrees ? "" : "its shape does not follow from its input's";
}

/// Why the layer is wrong, or nothing. The layers before it are right.
std::string_view fault(const Graph& graph, int index) {
  const Layer& layer = graph.layers[index];
  if (!fits(layer.shape)) return "its output is empty or has more than 16,777,216 values";
  if (index == 0) {
    const bool plain = layer.kind == LayerKind::kInput && layer.inputs.empty() &&
                       !layer.batch_norm && layer.activation == Activation::kNone;
    return plain ? "" : "it must be a plain input";
  }
  if (std::ssize(layer.inputs) != (layer.kind == LayerKind::kAdd ? 2 : 1)) {
    return "it has the wrong number of inputs";
  }
  for (const int input : layer.inputs) {
    if (input < 0 || input >= index) return "its input is not an earlier layer";
    if (graph.layers[input].kind == LayerKind::kLayerNorm && layer.kind != LayerKind::kDense) {
      return "only a dense layer may follow a layer norm";
    }
  }
  const bool weighted = layer.kind == LayerKind::kDense || layer.kind == LayerKind::kConv ||
                        layer.kind == LayerKind::kDepthwise;
  if (layer.batch_norm && !weighted) return "it has no weights to fold batch norm into";
  if (!(layer.leaky_slope >= 0 && layer.leaky_slope <= 1)) return "its slope is not from 0 to 1";
  if (const std::string_view cause = shape_fault(graph, layer); !cause.empty()) return cause;
  const int fed = graph.layers[layer.inputs[0]].shape.channels;
  const bool huge = layer.kind == LayerKind::kConv && !fits(Shape{1, taps(layer), fed});
  return huge || weight_count(graph, index) > kMaxParameters
             ? "it has more than 268,435,456 weights"
             : "";
}

void validate_layer(const Graph& graph, int index) {
  if (index >= kMaxLayers) throw InputError("the network has more than {} layers", kMaxLayers);
  if (const std::string_view cause = fault(graph, index); !cause.empty()) {
    const Shape shape = graph.layers[index].shape;
    throw InputError("graph layer {} ({}x{}x{}) is wrong: {}", index, shape.height, shape.width,
                     shape.channels, cause);
  }
}

}  // namespace

Sliding Sliding::same(Shape input, int height, int width, int stride) {
  const auto padding = [stride](int inputs, int size) {
    return std::max(0, (inputs - 1) / stride * stride + size - inputs);
  };
  const int rows = padding(input.height, height);
  const int columns = padding(input.width, width);
  return {{height, width, stride, stride, rows / 2, columns / 2},
          rows - rows / 2,
          columns - columns / 2};
}

GraphBuilder::GraphBuilder(Shape input, float dropout) {
  graph_.dropout = dropout;
  append({.shape = input}, {});
}

int GraphBuilder::append(Layer layer, Finish finish) {
  layer.activation = finish.activation;
  layer.dropout = finish.dropout;
  layer.batch_norm = finish.batch_norm;
  graph_.layers.push_back(std::move(layer));
  try {
    validate_layer(graph_, last());
  } catch (const InputError&) {
    graph_.layers.pop_back();
    throw;
  }
  return last();
}

int GraphBuilder::slide(LayerKind kind, int from, int channels, Sliding sliding, Finish finish) {
  const Window& window = sliding.window;
  const auto outputs = [](int padded, int size, int stride) {
    return padded < size || stride < 1 ? 0 : (padded - size) / stride + 1;
  };
  const Shape in = shape(from);
  const Shape out{
      outputs(window.pad_top + in.height + sliding.pad_bottom, window.height, window.stride_y),
      outputs(window.pad_left + in.width + sliding.pad_right, window.width, window.stride_x),
      channels};
  return append({.kind = kind, .inputs = {from}, .shape = out, .window = window}, finish);
}

int GraphBuilder::dense(int from, int channels, Finish finish) {
  return slide(LayerKind::kDense, from, channels, {}, finish);
}

int GraphBuilder::conv(int from, int channels, Sliding sliding, Finish finish) {
  return slide(LayerKind::kConv, from, channels, sliding, finish);
}

int GraphBuilder::depthwise(int from, Sliding sliding, Finish finish) {
  return slide(LayerKind::kDepthwise, from, shape(from).channels, sliding, finish);
}

int GraphBuilder::max_pool(int from, Sliding sliding, Finish finish) {
  return slide(LayerKind::kMaxPool, from, shape(from).channels, sliding, finish);
}

int GraphBuilder::average_pool(int from, Sliding sliding, Finish finish) {
  return slide(LayerKind::kAveragePool, from, shape(from).channels, sliding, finish);
}

int GraphBuilder::global_average_pool(int from, Finish finish) {
  return average_pool(from, {{shape(from).height, shape(from).width}}, finish);
}

int GraphBuilder::add(int first, int second, Finish finish) {
  return append({.kind = LayerKind::kAdd, .inputs = {first, second}, .shape = shape(first)},
                finish);
}

int GraphBuilder::add_constant(int from, Finish finish) {
  return append({.kind = LayerKind::kAddConstant, .inputs = {from}, .shape = shape(from)}, finish);
}

int GraphBuilder::layer_norm(int from) {
  return append({.kind = LayerKind::kLayerNorm, .inputs = {from}, .shape = shape(from)}, {});
}

int GraphBuilder::attention(int from, int heads, Finish finish) {
  Shape out = shape(from);
  out.channels /= 3;
  return append({.kind = LayerKind::kAttention, .inputs = {from}, .shape = out, .heads = heads},
                finish);
}

int GraphBuilder::reshape(int from, Shape to) {
  if (to == shape(from)) return from;
  return append({.kind = LayerKind::kReshape, .inputs = {from}, .shape = to}, {});
}

int GraphBuilder::encoder(int from, int heads, int hidden) {
  const int width = shape(from).channels;
  heads = std::min(heads, width);
  while (heads > 1 && width % heads != 0) --heads;
  const int attended = attention(dense(layer_norm(from), 3 * width), heads);
  const int mixed = add(from, dense(attended, width));
  const int expanded = dense(layer_norm(mixed), hidden, {Activation::kLeakyRelu, true});
  return add(mixed, dense(expanded, width));
}

void validate(const Graph& graph) {
  if (graph.layers.empty()) throw InputError("the network has no layers");
  if (!(graph.dropout >= 0 && graph.dropout < 1)) {
    throw InputError("dropout is {}, and must be from 0 to below 1", graph.dropout);
  }
  if (!std::isnormal(graph.input_scale) || graph.input_scale < 0 || graph.input_zero < 0 ||
      graph.input_zero > 255) {
    throw InputError("the input's scale must be positive and its zero a byte");
  }
  for (int index = 0; index < std::ssize(graph.layers); ++index) validate_layer(graph, index);
  if (parameter_count(graph) > kMaxParameters) {
    throw InputError("the network has {} parameters, and the limit is {}; use smaller layers",
                     parameter_count(graph), kMaxParameters);
  }
}

std::int64_t weight_count(const Graph& graph, int index) {
  const Layer& layer = graph.layers[index];
  const std::int64_t channels = layer.shape.channels;
  switch (layer.kind) {
    case LayerKind::kDense:
      return channels * graph.layers[layer.inputs[0]].shape.channels;
    case LayerKind::kConv:
      return channels * taps(layer) * graph.layers[layer.inputs[0]].shape.channels;
    case LayerKind::kDepthwise:
      return channels * taps(layer);
    case LayerKind::kAddConstant:
      return layer.shape.size();
    case LayerKind::kLayerNorm:
      return channels;
    default:
      return 0;
  }
}

std::int64_t bias_count(const Graph& graph, int index) {
  const Layer& layer = graph.layers[index];
  const bool biased = weight_count(graph, index) > 0 && layer.kind != LayerKind::kAddConstant;
  return biased ? layer.shape.channels : 0;
}

std::int64_t parameter_count(const Graph& graph) {
  std::int64_t total = 0;
  for (int index = 0; index < std::ssize(graph.layers); ++index) {
    total += weight_count(graph, index) + bias_count(graph, index);
  }
  return total;
}

std::int64_t mac_count(const Graph& graph, int index) {
  const Layer& layer = graph.layers[index];
  switch (layer.kind) {
    case LayerKind::kDense:
    case LayerKind::kConv:
    case LayerKind::kDepthwise:
      return weight_count(graph, index) * layer.shape.positions();
    case LayerKind::kAttention:
      return std::int64_t{2} * layer.shape.positions() * layer.shape.size();
    default:
      return 0;
  }
}

std::int64_t mac_count(const Graph& graph) {
  std::int64_t total = 0;
  for (int index = 0; index < std::ssize(graph.layers); ++index) total += mac_count(graph, index);
  return total;
}

}  // namespace synapsex::nn
