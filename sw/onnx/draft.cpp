#include "sw/onnx/draft.hpp"

#include <algorithm>
#include <cmath>

#include "sw/onnx/input_form.hpp"

namespace synapsex::onnx {
namespace {

using nn::Activation;
using nn::LayerKind;

bool has_channel_weights(LayerKind kind) {
  return kind == LayerKind::kDense || kind == LayerKind::kConv || kind == LayerKind::kDepthwise;
}

bool repeats_every(const std::vector<float>& values, std::size_t period) {
  return std::equal(values.begin() + period, values.end(), values.begin());
}

std::vector<float> scatter(const std::vector<float>& values, const Indices& places) {
  std::vector<float> placed(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) placed[places[i]] = values[i];
  return placed;
}

bool nearly_equal(nn::Range a, nn::Range b) {
  const float tolerance = 1e-5F * (a.high - a.low);
  return std::abs(a.low - b.low) <= tolerance && std::abs(a.high - b.high) <= tolerance;
}

/// Output channel i becomes what channel `sources[i]` was.
void permute_channels(nn::FrozenLayer& layer, const Indices& sources) {
  const std::size_t terms = layer.weights.size() / sources.size();
  std::vector<float> weights(layer.weights.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    std::copy_n(&layer.weights[sources[i] * terms], terms, &weights[i * terms]);
  }
  layer.weights = std::move(weights);
  layer.bias = gather(layer.bias, sources);
  layer.weight_scales = gather(layer.weight_scales, sources);
}

/// A bias is a whole number of input steps times weight steps. A channel with only one weight can
/// hold that as any integer, so it takes the one that brings the bias nearest to a whole number.
void choose_lone_weight_scales(nn::FrozenLayer& layer, double input_step) {
  for (std::size_t channel = 0; channel < layer.bias.size(); ++channel) {
    const double magnitude = std::abs(layer.weights[channel]);
    const auto error = [&](int level) {
      return std::abs(std::remainder(layer.bias[channel], input_step * magnitude / level));
    };
    int best = 127;
    for (int level = 1; level < 127; ++level) best = error(level) < error(best) ? level : best;
    layer.weight_scales.push_back(magnitude / best);
  }
}

}  // namespace

Draft::Draft(nn::Shape input) : builder_(input), layers_(1) {}

nn::FrozenLayer& Draft::adopt() {
  const std::int64_t count = nn::weight_count(builder_.graph(), builder_.last());
  if ((weights_ += count) > nn::kMaxParameters) {
    throw InputError("the network has more than {} weights", nn::kMaxParameters);
  }
  layers_.resize(builder_.last() + 1, {.node = node_});
  nn::FrozenLayer& frozen = layers_.back().frozen;
  frozen.weights.resize(count);
  frozen.bias.resize(nn::bias_count(builder_.graph(), builder_.last()));
  return frozen;
}

int Draft::as_image(const Value& value, nn::Shape shape) {
  if (const Indices wanted = planar_order(shape); value.order != wanted) {
    const nn::Layer& source = structure(value.layer);
    if (!value.exclusive || source.kind != LayerKind::kDense || source.shape.positions() != 1) {
      throw LayoutError(
          "a Reshape or Transpose before it moves values between channels and positions, which "
          "the NPU cannot do");
    }
    Indices sources(wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) sources[wanted[i]] = value.order[i];
    permute_channels(layers_[value.layer].frozen, sources);
  }
  return builder_.reshape(value.layer, shape);
}

bool Draft::is_open(const Value& value) const {
  const Layer& layer = layers_[value.layer];
  return value.layer != 0 && value.exclusive && !layer.quantised &&
         layer.activation == Activation::kNone;
}

bool Draft::is_sole_input(const Value& value) const { return value.layer == 0 && value.exclusive; }

bool Draft::fold_into_input(const Value& value, float gain, float offset) {
  const float scale = input_.scale * gain;
  const float zero = input_.zero - offset / scale;
  const float byte = std::round(zero);
  const bool fits = scale > 0 && std::abs(zero - byte) < 1e-4F && byte >= 0 && byte <= 255;
  if (!is_sole_input(value) || !fits) return false;
  input_ = {scale, byte};
  return true;
}

Value Draft::affine(Value value, const std::vector<float>& gains,
                    const std::vector<float>& offsets) {
  const std::vector<float> gain = scatter(gains, value.order);
  const std::vector<float> offset = scatter(offsets, value.order);
  const auto by_channel = [&](int channels) {
    return repeats_every(gain, channels) && repeats_every(offset, channels);
  };
  if (by_channel(1) && fold_into_input(value, gain[0], offset[0])) return value;

  const bool per_channel = by_channel(builder_.shape(value.layer).channels);
  if (!per_channel && repeats_every(gain, 1) && gain[0] == 1) {
    value.layer = builder_.add_constant(value.layer);
    value.exclusive = true;
    adopt().weights = offset;
    return value;
  }
  if (!per_channel || !is_open(value) || !has_channel_weights(structure(value.layer).kind)) {
    value.layer = builder_.depthwise(per_channel ? value.layer : builder_.flatten(value.layer), {});
    value.exclusive = true;
    std::ranges::fill(adopt().weights, 1.0F);
  }
  nn::FrozenLayer& layer = layers_[value.layer].frozen;
  const std::size_t terms = layer.weights.size() / layer.bias.size();
  for (std::size_t channel = 0; channel < layer.bias.size(); ++channel) {
    for (std::size_t i = 0; i < terms; ++i) layer.weights[channel * terms + i] *= gain[channel];
    layer.bias[channel] = layer.bias[channel] * gain[channel] + offset[channel];
    if (!layer.weight_scales.empty()) layer.weight_scales[channel] *= std::abs(gain[channel]);
  }
  return value;
}

Value Draft::copy(Value value) {
  value.layer = builder_.average_pool(value.layer, {});
  value.exclusive = true;
  adopt();
  return value;
}

Value Draft::activate(Value value, float slope) {
  if (layers_[value.layer].activation == Activation::kRelu) return value;
  if (!is_open(value)) value = copy(std::move(value));
  layers_[value.layer].activation = slope == 0 ? Activation::kRelu : Activation::kLeakyRelu;
  layers_[value.layer].leaky_slope = slope;
  return value;
}

Value Draft::add(Value first, Value second) {
  if (first.order != second.order) {
    throw LayoutError("one operand is transposed against the other, which the NPU cannot undo");
  }
  // The NPU adds signed bytes, and the input's are unsigned.
  if (first.layer == 0) first = copy(std::move(first));
  if (second.layer == 0) second = copy(std::move(second));
  first.layer =
      builder_.add(first.layer, builder_.reshape(second.layer, builder_.shape(first.layer)));
  first.exclusive = true;
  adopt();
  return first;
}

std::optional<nn::Range> Draft::settled_range(int layer) const {
  if (layer == 0) return {{-input_.zero * input_.scale, (255 - input_.zero) * input_.scale}};
  if (layers_[layer].quantised) return layers_[layer].frozen.output;
  const LayerKind kind = structure(layer).kind;
  const bool keeps_format =
      kind == LayerKind::kReshape ||
      (kind == LayerKind::kMaxPool && layers_[layer].activation == Activation::kNone);
  return keeps_format ? settled_range(structure(layer).inputs[0]) : std::nullopt;
}

Value Draft::quantise(Value value, nn::Range range) {
  const std::optional<nn::Range> settled = settled_range(value.layer);
  if (settled && nearly_equal(*settled, range)) return value;
  const bool plain_maximum = structure(value.layer).kind == LayerKind::kMaxPool &&
                             layers_[value.layer].activation == Activation::kNone;
  if (settled || plain_maximum || !value.exclusive) value = copy(std::move(value));
  Layer& layer = layers_[value.layer];
  // Quantisers drop a ReLU that the clipping makes needless. Float inference does not clip.
  if (range.low == 0) layer.activation = Activation::kRelu;
  layer.frozen.output = range;
  layer.quantised = true;
  return value;
}

nn::FrozenNetwork Draft::finish() {
  nn::FrozenNetwork network{builder_.graph()};
  network.graph.input_scale = input_.scale;
  network.graph.input_zero = static_cast<int>(input_.zero);
  for (int index = 0; index < std::ssize(layers_); ++index) {
    Layer& layer = layers_[index];
    nn::Layer& built = network.graph.layers[index];
    built.activation = layer.activation;
    if (layer.activation == Activation::kLeakyRelu) built.leaky_slope = layer.leaky_slope;
    const auto finite = [](float value) { return std::isfinite(value); };
    if (!std::ranges::all_of(layer.frozen.weights, finite) ||
        !std::ranges::all_of(layer.frozen.bias, finite)) {
      throw InputError("{}: its weights, with what follows folded in, are not finite", layer.node);
    }
    if (built.kind == LayerKind::kDepthwise && built.window.height * built.window.width == 1 &&
        layer.frozen.weight_scales.empty()) {
      if (const std::optional<nn::Range> in = settled_range(built.inputs[0])) {
        choose_lone_weight_scales(layer.frozen, (double{in->high} - in->low) / 255);
      }
    }
    layer.frozen.output = settled_range(index).value_or(nn::Range{});
    network.layers.push_back(std::move(layer.frozen));
  }
  nn::validate(network.graph);
  return network;
}

}  // namespace synapsex::onnx
