#include "models/nn/kernels/network.hpp"

#include <algorithm>

#include "models/base/error.hpp"
#include "models/isa/dropout_mask.hpp"
#include "models/nn/builder.hpp"

namespace synapsex::nn {
namespace {

constexpr double kMaxBatchGibibytes = 8;

std::unique_ptr<Operation> make_operation(const Graph& graph, const Layer& layer) {
  const Shape input = layer.inputs.empty() ? Shape{} : graph.layers[layer.inputs[0]].shape;
  switch (layer.kind) {
    case LayerKind::kInput:
      break;
    case LayerKind::kDense:
    case LayerKind::kConv:
      return make_linear(input, layer);
    case LayerKind::kDepthwise:
    case LayerKind::kAveragePool:
      return make_window_sum(input, layer);
    case LayerKind::kMaxPool:
      return make_max_pool(input, layer);
    case LayerKind::kAdd:
    case LayerKind::kAddConstant:
    case LayerKind::kReshape:
      return make_sum(layer);
    case LayerKind::kLayerNorm:
      return make_layer_norm(layer);
    case LayerKind::kAttention:
      return make_attention(layer);
  }
  return nullptr;
}

void check_memory(const Graph& graph, int rows) {
  double values = 0;
  for (const Layer& layer : graph.layers) {
    values += layer.shape.size() * (layer.batch_norm ? 2.0 : 1.0);
    const double tokens = layer.shape.positions();
    if (layer.kind == LayerKind::kAttention) values += layer.heads * tokens * tokens;
  }
  const double gibibytes = values * ceil_div(rows, kLanes) * sizeof(Lanes) / (1 << 30);
  if (gibibytes > kMaxBatchGibibytes) {
    throw InputError(
        "{} samples at once need {:.0f} GiB, and the limit is {}; use a smaller batch or network",
        rows, gibibytes, kMaxBatchGibibytes);
  }
}

/// Every activation is two slopes, and a step at zero.
struct Slopes {
  float below = 1;
  float above = 1;
  float step = 0;
};

Slopes slopes_of(const Layer& layer) {
  switch (layer.activation) {
    case Activation::kNone:
      break;
    case Activation::kRelu:
      return {0, 1, 0};
    case Activation::kLeakyRelu:
      return {layer.leaky_slope, 1, 0};
    case Activation::kCombinedStep:
      return {layer.leaky_slope / 2, 0.5F, 0.5F};
  }
  return {};
}

void mask_run(float* __restrict values, const std::uint32_t* __restrict keys, int first, int end,
              std::uint32_t threshold, float scale) {
  for (int element = first; element < end; ++element, values += kLanes) {
    // Left rolled, the compiler vectorises it across the lanes.
#pragma GCC unroll 1
    for (int lane = 0; lane < kLanes; ++lane) {
      values[lane] *= isa::mask_keeps(keys[lane], element, threshold) ? scale : 0.0F;
    }
  }
}

}  // namespace

Network::Network(const Graph& graph, int rows) : graph_(graph), values_(graph.layers.size()) {
  validate(graph);
  check_memory(graph, rows);
  for (const Layer& layer : graph.layers) operations_.push_back(make_operation(graph, layer));
}

Network::Network(const FrozenNetwork& frozen, int rows) : Network(frozen.graph, rows) {
  for (int layer = 0; layer < layers(); ++layer) {
    set_parameters(layer, frozen.layers.at(layer).weights, frozen.layers.at(layer).bias);
  }
}

void Network::set_parameters(int layer, std::span<const float> weights,
                             std::span<const float> bias) {
  if (std::ssize(weights) != weight_count(graph_, layer) ||
      std::ssize(bias) != bias_count(graph_, layer)) {
    throw InputError("the weights of layer {} do not suit its shape", layer);
  }
  if (weights.empty()) return;
  operation(layer).set_weights(weights);
  operation(layer).set_bias(bias);
}

Inputs Network::inputs(int layer) const {
  Inputs tensors{};
  std::ranges::transform(graph_.layers[layer].inputs, tensors.begin(),
                         [this](int input) { return values_[input].data(); });
  return tensors;
}

void Network::load(const Batch& batch, std::span<const std::uint8_t> images) {
  Lanes* input = values_[0].hold(std::size_t{1} * batch.groups() * size(0));
  batch.team.each(batch.groups(), [&](std::ptrdiff_t group) {
    const int pixels = size(0);
    const int used = std::min<int>(kLanes, batch.rows - group * kLanes);
    const float zero = graph_.input_zero;
    const float scale = graph_.input_scale;
    Lanes rows[kLanes];
    Lanes columns[kLanes];
    std::fill_n(rows, kLanes, 0.0F);
    for (int first = 0; first < pixels; first += kLanes) {
      const int count = std::min(kLanes, pixels - first);
      for (int row = 0; row < used; ++row) {
        const std::uint8_t* __restrict bytes = &images[(group * kLanes + row) * pixels + first];
        float* __restrict values = rows[row].floats();
        for (int at = 0; at < count; ++at) values[at] = (bytes[at] - zero) * scale;
      }
      transpose(rows, columns);
      std::copy_n(columns, count, input + group * pixels + first);
    }
  });
}

void Network::compute(const Batch& batch, int layer, Buffer& output) {
  operation(layer).forward(batch, inputs(layer),
                           output.hold(std::size_t{1} * batch.groups() * size(layer)));
}

void Network::activate(const Batch& batch, int layer) {
  if (graph_.layers[layer].activation == Activation::kNone) return;
  batch.team.split(batch.groups() * size(layer), [&](int begin, int end) {
    const Slopes slopes = slopes_of(graph_.layers[layer]);
    Lanes* values = values_[layer].data();
    for (int at = begin; at < end; ++at) {
      const Lanes x = values[at];
      values[at] = if_less(0.0F, x, multiply_add(x, slopes.above, slopes.step), x * slopes.below);
    }
  });
}

void Network::drop(const Batch& batch, int layer, const Masks& masks) {
  if (!drops(layer)) return;
  const int elements = size(layer);
  batch.team.split(batch.groups() * elements, [&](int begin, int end) {
    for (int group = begin / elements; group * elements < end; ++group) {
      std::uint32_t keys[kLanes] = {};
      for (int lane = 0; lane < std::min(kLanes, batch.rows - group * kLanes); ++lane) {
        keys[lane] = isa::mask_key(masks.seed, layer, masks.passes[group * kLanes + lane]);
      }
      const int origin = group * elements;
      const int first = std::max(begin, origin);
      mask_run(values_[layer].data()[first].floats(), keys, first - origin,
               std::min(end - origin, elements), isa::dropout_threshold(graph_.dropout),
               1 / (1 - graph_.dropout));
    }
  });
}

void Network::retract(const Batch& batch, int layer, Lanes* gradient) const {
  if (graph_.layers[layer].activation == Activation::kNone && !drops(layer)) return;
  batch.team.split(batch.groups() * size(layer), [&, gradient](int begin, int end) {
    const Slopes slopes = slopes_of(graph_.layers[layer]);
    const float scale = drops(layer) ? 1 / (1 - graph_.dropout) : 1;
    const Lanes* values = values_[layer].data();
    // The output's sign tells the slope, and a zero was dropped, so no mask is stored.
    for (int at = begin; at < end; ++at) {
      const Lanes below = if_less(values[at], 0.0F, slopes.below * scale, 0.0F);
      gradient[at] = gradient[at] * if_less(0.0F, values[at], slopes.above * scale, below);
    }
  });
}

void Network::read_outputs(const Batch& batch, std::vector<float>& outputs) const {
  const std::ptrdiff_t count = size(layers() - 1);
  for (int row = 0; row < batch.rows; ++row) {
    const Lanes* values = values_.back().data() + row / kLanes * count;
    for (int at = 0; at < count; ++at) outputs.push_back(values[at][row % kLanes]);
  }
}

int count_images(const Graph& graph, std::span<const std::uint8_t> images) {
  const std::size_t size = graph.layers[0].shape.size();
  if (images.size() % size != 0) {
    throw InputError("{} bytes are not a whole number of {}-byte inputs", images.size(), size);
  }
  return static_cast<int>(images.size() / size);
}

}  // namespace synapsex::nn
