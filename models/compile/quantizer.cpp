#include "models/compile/quantizer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "models/compile/weights.hpp"
#include "models/npu/arithmetic.hpp"
#include "models/npu/descriptors.hpp"
#include "models/npu/shape.hpp"

namespace synapsex::compile {
namespace {

using isa::Descriptor;
using nn::Activation;
using nn::LayerKind;

constexpr double kScaledUnit = 1 << isa::kScaledFractionBits;
constexpr double kLogitUnit = std::numbers::log2e * (1 << isa::kLogitFractionBits);
constexpr Format kProbabilities{1.0 / 255, 0, true};
/// With no shift and a slope of 1, layer norm and softmax give this many steps for a real 1.
constexpr double kRowUnit = 1 << (isa::kTableFractionBits - isa::kScaledFractionBits);

template <typename Integer>
Integer nearest(double value) {
  using Limits = std::numeric_limits<Integer>;
  return static_cast<Integer>(
      std::llround(std::clamp<double>(value, Limits::min(), Limits::max())));
}

/// The post stage rounds twice, to Q8 and then to whole steps, which puts one value in 512 a step
/// too high. Where the slopes need no precision of their own, they undo a scale this many times
/// larger.
int magnification(const nn::Layer& layer) {
  const bool plain = layer.activation == Activation::kNone || layer.activation == Activation::kRelu;
  return plain && !layer.dropout ? 128 : 1;
}

/// Layer norm and softmax take their multiplier from the row, so a slope carries the format.
void set_row_output(Descriptor& d, Format format) {
  const double factor = 1 / format.scale / kRowUnit;
  const int shift = std::max(0, -std::ilogb(factor));
  d.scale = npu::scale_word(0, shift);
  d.positive_slope = nearest<std::int16_t>(std::ldexp(factor, shift) * npu::kUnitSlope);
  d.negative_slope = d.positive_slope;
}

/// How far from zero a normalised value can be, given the range seen after the gain and offset.
float normalised_limit(const nn::FrozenLayer& layer) {
  float limit = 1;
  for (std::size_t i = 0; i < layer.weights.size(); ++i) {
    const float reach =
        std::max(layer.output.high - layer.bias[i], layer.bias[i] - layer.output.low);
    limit = std::max(limit, reach / std::max(std::abs(layer.weights[i]), 1e-6F));
  }
  return std::min(limit, std::sqrt(static_cast<float>(layer.weights.size())));
}

/// The dense layer that does what it did after the layer norm's gain and offset.
nn::FrozenLayer fold_norm(nn::FrozenLayer dense, const nn::FrozenLayer& norm) {
  const std::size_t width = norm.weights.size();
  const auto finite = [](float value) {
    return std::clamp(value, std::numeric_limits<float>::lowest(),
                      std::numeric_limits<float>::max());
  };
  for (std::size_t i = 0; i < dense.weights.size(); ++i) {
    float& bias = dense.bias[i / width];
    bias = finite(bias + dense.weights[i] * norm.bias[i % width]);
    dense.weights[i] = finite(dense.weights[i] * norm.weights[i % width]);
  }
  return dense;
}

}  // namespace

Quantizer::Quantizer(const nn::FrozenNetwork& network, Head head)
    : network_(network),
      graph_(network.graph),
      keep_(head == Head::kClassifier ? 1 - graph_.dropout : 1) {
  for (int layer = 0; layer < std::ssize(graph_.layers); ++layer) {
    formats_.push_back(choose_format(layer));
  }
}

Format Quantizer::choose_format(int index) const {
  const nn::Layer& layer = graph_.layers[index];
  const nn::FrozenLayer& frozen = network_.layers[index];
  if (layer.kind == LayerKind::kInput) return {graph_.input_scale, graph_.input_zero, true};
  if (layer.kind == LayerKind::kLayerNorm) return Format::symmetric({0, normalised_limit(frozen)});
  if (std::ranges::any_of(graph_.layers, [&](const nn::Layer& reader) {
        return reader.kind == LayerKind::kAttention && origin(graph_, reader.inputs[0]) == index;
      })) {
    return Format::symmetric(frozen.output);
  }
  if (layer.kind == LayerKind::kMaxPool && layer.activation == Activation::kNone) {
    // Keeping the input's steps makes the maximum exact.
    const Format in = input(index);
    return {in.scale, in.zero - in.lowest() - 128};
  }
  return Format::covering(frozen.output);
}

Format Quantizer::output(int layer) const {
  layer = origin(graph_, layer);
  Format format = formats_[layer];
  // Dropout enlarges what it keeps, which here changes the scale and not the integers.
  if (graph_.layers[layer].dropout) format.scale /= keep_;
  return format;
}

Format Quantizer::input(int layer, std::size_t operand) const {
  return output(graph_.layers[layer].inputs[operand]);
}

Format Quantizer::constant(int layer) const {
  const auto [low, high] = std::ranges::minmax(network_.layers[layer].weights);
  const Format format = Format::covering({low, high});
  // Both operands of an addition are read with the same signedness.
  return input(layer).is_unsigned ? Format{format.scale, format.zero + 128, true} : format;
}

double Quantizer::gain(const Step& step) const {
  if (step.descriptor.has(isa::flag::kWideOutput)) return kLogitUnit;
  const nn::Layer& layer = graph_.layers[step.layer];
  const bool halved = layer.activation == Activation::kCombinedStep;
  return (halved ? 0.5 : magnification(layer)) * kScaledUnit / formats_[step.layer].scale;
}

void Quantizer::fill_activation(Step& step) const {
  const nn::Layer& layer = graph_.layers[step.layer];
  Descriptor& d = step.descriptor;
  d.zero_point = static_cast<std::int8_t>(formats_[step.layer].zero);
  d.positive_slope = d.negative_slope = npu::kUnitSlope / magnification(layer);
  if (layer.activation == Activation::kNone) return;
  const double slope = layer.activation == Activation::kRelu ? 0 : layer.leaky_slope;
  d.negative_slope = nearest<std::int16_t>(slope * npu::kUnitSlope);
  if (layer.activation == Activation::kCombinedStep) d.step = nearest<std::uint16_t>(gain(step));
}

void Quantizer::fill_layer(Step& step) const {
  Descriptor& d = step.descriptor;
  const nn::Layer& layer = graph_.layers[step.layer];
  const Format in = input(step.layer);
  if (in.is_unsigned) d.flags |= isa::flag::kUnsignedInput;
  d.pad_value = layer.kind == LayerKind::kMaxPool ? in.lowest() : in.zero;
  fill_activation(step);
  switch (layer.kind) {
    case LayerKind::kMaxPool:
    case LayerKind::kAveragePool: {
      const int taps = layer.kind == LayerKind::kMaxPool ? 1 : d.kernel_height * d.kernel_width;
      d.bias = -in.zero * taps;
      d.scale = encode_scale(in.scale / taps * gain(step));
      break;
    }
    case LayerKind::kAdd:
    case LayerKind::kAddConstant: {
      const Format other =
          layer.kind == LayerKind::kAdd ? input(step.layer, 1) : constant(step.layer);
      const double unit = std::max(in.scale, other.scale) / 65535;
      d.gain = nearest<std::uint16_t>(in.scale / unit);
      d.second_gain = nearest<std::uint16_t>(other.scale / unit);
      d.bias = -in.zero * d.gain - other.zero * d.second_gain;
      d.scale = encode_scale(unit * gain(step));
      break;
    }
    case LayerKind::kLayerNorm:
      d.epsilon =
          nearest<std::uint32_t>(nn::kLayerNormEpsilon * std::pow(d.out_channels / in.scale, 2));
      set_row_output(d, formats_[step.layer]);
      break;
    case LayerKind::kAttention:
      d.flags |= isa::flag::kUnsignedInput;
      d.scale = encode_scale(kProbabilities.scale * in.scale * gain(step));
      break;
    default:  // The stream holds each channel's bias and scale.
      break;
  }
}

void Quantizer::fill(Step& step) const {
  Descriptor& d = step.descriptor;
  const Format scores = Format::covering(network_.layers[step.layer].scores);
  if (step.role == Role::kLayer) {
    fill_layer(step);
  } else if (step.role == Role::kScores) {
    const double product = std::pow(input(step.layer).scale, 2) / std::sqrt(d.in_channels);
    d.scale = encode_scale(product * kScaledUnit / scores.scale);
    d.zero_point = static_cast<std::int8_t>(scores.zero);
  } else if (step.role == Role::kSoftmax) {
    d.flags |= isa::flag::kUnsignedOutput;
    d.gain = nearest<std::uint16_t>(
        std::ldexp(scores.scale * std::numbers::log2e, isa::kGainFractionBits));
    set_row_output(d, kProbabilities);
  } else if (step.role == Role::kSpread) {
    d.gain = 1;
    d.zero_point = static_cast<std::int8_t>(formats_[step.layer].zero);
    d.bias = -formats_[step.layer].zero;
    d.scale = encode_scale(kScaledUnit);
  }
}

Step Quantizer::without_dropout(Step step) const {
  Descriptor& d = step.descriptor;
  if (d.dropout_threshold == 0) return step;
  // The next layer expects the enlarged scale, so both lists can share its weights.
  d.dropout_threshold = 0;
  d.positive_slope = nearest<std::int16_t>(d.positive_slope * keep_);
  d.negative_slope = nearest<std::int16_t>(d.negative_slope * keep_);
  d.step = nearest<std::uint16_t>(d.step * keep_);
  return step;
}

void Quantizer::write_data(const Step& step, std::uint32_t array_size, std::uint8_t* to) const {
  const nn::FrozenLayer* frozen = &network_.layers[step.layer];
  if (step.role == Role::kConstant) {
    const Format format = constant(step.layer);
    std::ranges::transform(frozen->weights, to, [&](float value) { return format.encode(value); });
    return;
  }
  nn::FrozenLayer folded;
  if (const int from = graph_.layers[step.layer].inputs[0];
      graph_.layers[from].kind == LayerKind::kLayerNorm) {
    folded = fold_norm(*frozen, network_.layers[from]);
    frozen = &folded;
  }
  write_stream(step.descriptor, array_size, {frozen->weights, frozen->bias, frozen->weight_scales},
               input(step.layer), gain(step), to);
}

}  // namespace synapsex::compile
