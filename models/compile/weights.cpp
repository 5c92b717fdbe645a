#include "models/compile/weights.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "models/npu/shape.hpp"

namespace synapsex::compile {
namespace {

/// Leaves the other half of the accumulator to the products.
constexpr double kLargestBias = 1 << 30;
constexpr double kSmallestScale = 1e-20;

float largest_magnitude(std::span<const float> values) {
  // Magnitudes order as their bits do, and a maximum of integers vectorises.
  std::uint32_t largest = 0;
  for (const float value : values) {
    largest = std::max(largest, std::bit_cast<std::uint32_t>(value) & 0x7FFFFFFF);
  }
  return std::bit_cast<float>(largest);
}

/// Weights that were int8 before keep their integers, where rounding again would add error.
double channel_scale(std::span<const float> weights, std::span<const float> given,
                     std::size_t channel) {
  const auto fits = [&](float weight) {
    const float level = weight / given[channel];
    return level > -128.25F && level < 127.25F;
  };
  if (channel < given.size() && given[channel] > 0 && std::ranges::all_of(weights, fits)) {
    return given[channel];
  }
  return largest_magnitude(weights) / 127.0;
}

/// Returns the sum of the integers.
std::int32_t round_to_int8(std::span<const float> values, float factor,
                           std::int8_t* __restrict to) {
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto level = static_cast<std::int32_t>(std::nearbyint(values[i] * factor));
    to[i] = static_cast<std::int8_t>(level);
    sum += level;
  }
  return sum;
}

/// Where each term of lane 0 goes in a group's stream.
std::vector<std::uint32_t> term_offsets(const isa::Descriptor& d, const npu::StreamLayout& layout) {
  const bool matrix = d.operation == isa::Operation::kMatrix;
  const std::uint32_t row_terms = matrix ? npu::window_span(d) : d.kernel_width;
  const std::uint32_t tile_terms = matrix ? layout.array_size : isa::kTapsPerTile;
  std::vector<std::uint32_t> offsets;
  for (std::uint32_t row = 0; row < d.kernel_height; ++row) {
    for (std::uint32_t term = 0; term < row_terms; ++term) {
      const std::uint64_t tile = row * layout.tiles_per_kernel_row + term / tile_terms;
      offsets.push_back(tile * layout.tile_bytes + term % tile_terms * layout.array_size);
    }
  }
  return offsets;
}

}  // namespace

void write_stream(const isa::Descriptor& d, std::uint32_t array_size, FloatWeights source,
                  Format input, double gain, std::uint8_t* stream) {
  const npu::StreamLayout layout(d, array_size);
  const std::vector<std::uint32_t> offsets = term_offsets(d, layout);
  const std::size_t terms = offsets.size();
  std::vector<std::int8_t> levels(terms);
  for (std::uint32_t channel = 0; channel < d.out_channels; ++channel) {
    const std::span<const float> weights = source.weights.subspan(channel * terms, terms);
    const double bias = source.bias[channel] / input.scale;
    const double scale = std::max({channel_scale(weights, source.scales, channel),
                                   std::abs(bias) / kLargestBias, kSmallestScale});
    const std::int64_t sum = round_to_int8(weights, static_cast<float>(1 / scale), levels.data());

    std::uint8_t* __restrict group = stream + channel / array_size * layout.group_bytes();
    const std::uint32_t lane = channel % array_size;
    for (std::size_t term = 0; term < terms; ++term) group[offsets[term] + lane] = levels[term];
    // The input's zero point is folded in. The bias may wrap, as the accumulator it meets does.
    const auto bias_word =
        static_cast<std::uint32_t>(std::llround(bias / scale) - sum * input.zero);
    const std::uint32_t scale_word = encode_scale(input.scale * scale * gain);
    std::memcpy(group + layout.weight_bytes + 4 * lane, &bias_word, 4);
    std::memcpy(group + layout.weight_bytes + 4 * (array_size + lane), &scale_word, 4);
  }
}

}  // namespace synapsex::compile
