#include "reference.hpp"

#include <algorithm>
#include <cmath>

#include "models/isa/dropout_mask.hpp"

namespace synapsex::testing {
namespace {

using nn::LayerKind;
using Values = std::vector<double>;

double window_output(const nn::Layer& layer, const nn::LayerParameters& own, nn::Shape in,
                     const Values& input, int position, int channel) {
  const nn::Window& window = layer.window;
  const int taps = window.height * window.width;
  const bool full = layer.kind == LayerKind::kConv || layer.kind == LayerKind::kDense;
  double total = own.bias.empty() ? 0 : own.bias[channel];
  double largest = -HUGE_VAL;
  for (int tap = 0; tap < taps; ++tap) {
    const int y =
        position / layer.shape.width * window.stride_y - window.pad_top + tap / window.width;
    const int x =
        position % layer.shape.width * window.stride_x - window.pad_left + tap % window.width;
    if (y < 0 || y >= in.height || x < 0 || x >= in.width) continue;
    const double* pixel = &input[(y * in.width + x) * in.channels];
    for (int from = 0; full && from < in.channels; ++from) {
      total += pixel[from] * own.weights[(channel * taps + tap) * in.channels + from];
    }
    if (full) continue;
    total +=
        pixel[channel] * (own.weights.empty() ? 1.0 / taps : own.weights[channel * taps + tap]);
    largest = std::max(largest, pixel[channel]);
  }
  return layer.kind == LayerKind::kMaxPool ? largest : total;
}

double attention_output(const nn::Layer& layer, const Values& input, int query, int channel) {
  const int width = layer.shape.channels;
  const int head_width = width / layer.heads;
  const int first = channel / head_width * head_width;
  double total = 0;
  double weights = 0;
  for (int key = 0; key < layer.shape.positions(); ++key) {
    double score = 0;
    for (int at = first; at < first + head_width; ++at) {
      score += input[query * 3 * width + at] * input[(key * 3 + 1) * width + at];
    }
    const double weight = std::exp(score / std::sqrt(head_width));
    total += weight * input[(key * 3 + 2) * width + channel];
    weights += weight;
  }
  return total / weights;
}

double standardised(double value, const Values& population) {
  double mean = 0;
  double variance = 0;
  for (const double other : population) mean += other / population.size();
  for (const double other : population) variance += (other - mean) * (other - mean);
  return (value - mean) / std::sqrt(variance / population.size() + 1e-5);
}

double output(const nn::Layer& layer, const nn::LayerParameters& own, nn::Shape in,
              const Values& first, const Values& second, int at) {
  const int channels = layer.shape.channels;
  const int channel = at % channels;
  switch (layer.kind) {
    case LayerKind::kAdd:
      return first[at] + second[at];
    case LayerKind::kAddConstant:
      return first[at] + own.weights[at];
    case LayerKind::kReshape:
      return first[at];
    case LayerKind::kLayerNorm: {
      const Values token(&first[at - channel], &first[at - channel] + channels);
      return standardised(first[at], token) * own.weights[channel] + own.bias[channel];
    }
    case LayerKind::kAttention:
      return attention_output(layer, first, at / channels, channel);
    default:
      return window_output(layer, own, in, first, at / channels, channel);
  }
}

void batch_norm(const nn::LayerParameters& own, std::vector<Values>& samples) {
  const std::size_t channels = own.gain.size();
  for (std::size_t channel = 0; channel < channels; ++channel) {
    std::vector<double*> members;
    for (Values& sample : samples) {
      for (auto at = channel; at < sample.size(); at += channels) members.push_back(&sample[at]);
    }
    Values population;
    for (const double* member : members) population.push_back(*member);
    const double at_zero = standardised(0, population);
    const double slope = standardised(1, population) - at_zero;
    for (double* member : members) {
      *member = (at_zero + slope * *member) * own.gain[channel] + own.offset[channel];
    }
  }
}

double activate(const nn::Layer& layer, double x) {
  const double leaky = x > 0 ? x : layer.leaky_slope * x;
  switch (layer.activation) {
    case nn::Activation::kRelu:
      return std::max(x, 0.0);
    case nn::Activation::kLeakyRelu:
      return leaky;
    case nn::Activation::kCombinedStep:
      return 0.5 * (x > 0) + 0.5 * leaky;
    default:
      return x;
  }
}

}  // namespace

Values reference_outputs(const nn::Graph& graph, const nn::Parameters& parameters,
                         std::span<const std::uint8_t> images, std::uint32_t seed) {
  const std::size_t count = images.size() / graph.layers[0].shape.size();
  std::vector<std::vector<Values>> tensors;  // [layer][sample][value]
  for (const nn::Layer& layer : graph.layers) {
    const std::size_t index = tensors.size();
    const int size = layer.shape.size();
    std::vector<Values> samples(count, Values(size));
    for (std::size_t n = 0; n < count; ++n) {
      for (int at = 0; at < size; ++at) {
        samples[n][at] =
            index == 0 ? (images[n * size + at] - graph.input_zero) * double{graph.input_scale}
                       : output(layer, parameters[index], graph.layers[layer.inputs[0]].shape,
                                tensors[layer.inputs[0]][n], tensors[layer.inputs.back()][n], at);
      }
    }
    batch_norm(parameters[index], samples);
    const float dropout = layer.dropout ? graph.dropout : 0;
    for (std::size_t n = 0; n < count; ++n) {
      for (int at = 0; at < size; ++at) {
        const bool kept =
            isa::mask_keeps(isa::mask_key(seed, index, n), at, isa::dropout_threshold(dropout));
        samples[n][at] = kept ? activate(layer, samples[n][at]) / (1 - dropout) : 0;
      }
    }
    tensors.push_back(std::move(samples));
  }
  Values outputs;
  for (const Values& sample : tensors.back()) {
    outputs.insert(outputs.end(), sample.begin(), sample.end());
  }
  return outputs;
}

}  // namespace synapsex::testing
