// The operations that treat each channel by itself.
#include <numeric>

#include "models/npu/arithmetic.hpp"
#include "models/npu/rows.hpp"

namespace synapsex::npu {
namespace {

using isa::Operation;
using Values = std::vector<std::int32_t>;

/// As [kernel row][kernel column][channel].
Values depthwise_weights(const isa::Descriptor& d, const std::uint8_t* stream,
                         std::uint32_t array_size) {
  const StreamLayout layout(d, array_size);
  Values weights;
  weights.reserve(std::size_t{d.kernel_height} * d.kernel_width * d.out_channels);
  for (std::size_t y = 0; y < d.kernel_height; ++y) {
    for (std::size_t x = 0; x < d.kernel_width; ++x) {
      const std::size_t tile = y * layout.tiles_per_kernel_row + x / isa::kTapsPerTile;
      const std::uint8_t* tap =
          stream + tile * layout.tile_bytes + x % isa::kTapsPerTile * array_size;
      for (std::uint32_t channel = 0; channel < d.out_channels; ++channel) {
        weights.push_back(static_cast<std::int8_t>(
            tap[channel / array_size * layout.group_bytes() + channel % array_size]));
      }
    }
  }
  return weights;
}

void slide(Rows& rows, std::uint32_t row, const Values& weights, Values& pixel, Values& sums) {
  const isa::Descriptor& d = rows.descriptor();
  const std::size_t channels = d.out_channels;
  std::ranges::fill(sums, d.operation == Operation::kMaxPool ? -128 : 0);
  for (std::uint32_t y = 0; y < d.kernel_height; ++y) {
    for (std::uint32_t x = 0; x < d.kernel_width; ++x) {
      rows.read_pixel(row, y, x, pixel);
      if (d.operation == Operation::kMaxPool) {
        for (std::size_t i = 0; i < channels; ++i) sums[i] = std::max(sums[i], pixel[i]);
      } else if (d.operation == Operation::kSumPool) {
        for (std::size_t i = 0; i < channels; ++i) sums[i] += pixel[i];
      } else {
        const std::int32_t* tap = &weights[(y * d.kernel_width + x) * channels];
        for (std::size_t i = 0; i < channels; ++i) {
          sums[i] = static_cast<std::int32_t>(std::int64_t{sums[i]} + pixel[i] * tap[i]);
        }
      }
    }
  }
}

/// Replaces each x by n x - sum, and returns the square of what that must be divided by.
std::uint64_t centre(Values& values, std::uint32_t epsilon) {
  const auto count = static_cast<std::int32_t>(values.size());
  const std::int32_t sum = std::reduce(values.begin(), values.end());
  const std::int64_t squares = std::inner_product(values.begin(), values.end(), values.begin(), 0);
  for (std::int32_t& value : values) value = count * value - sum;
  return count * squares - std::int64_t{sum} * sum + epsilon + 1;
}

/// Replaces each value by its exponential, and returns the square of their sum.
std::uint64_t exponentiate(Values& values, std::uint32_t gain) {
  const std::int32_t largest = std::ranges::max(values);
  std::uint64_t sum = 0;
  for (std::int32_t& value : values) {
    value = static_cast<std::int32_t>(
        exp2_negative((largest - value) * gain >> (isa::kGainFractionBits - 8)));
    sum += value;
  }
  return sum * sum;
}

}  // namespace

void run_vector(Rows& rows, const std::uint8_t* stream, std::uint32_t array_size) {
  const isa::Descriptor& d = rows.descriptor();
  const Values weights = stream != nullptr ? depthwise_weights(d, stream, array_size) : Values();
  ChannelParameters parameters(d, stream, array_size);
  Values pixel(d.out_channels);
  Values sums(d.out_channels);
  for (std::uint32_t row = 0; row < rows.count(); ++row) {
    if (d.operation == Operation::kScale || d.operation == Operation::kAdd) {
      rows.read_pixel(row, 0, 0, sums);
      if (d.operation == Operation::kAdd) rows.read_pixel(row, 0, 0, pixel, true);
      for (std::size_t i = 0; i < sums.size(); ++i) {
        sums[i] = sums[i] * d.gain + pixel[i] * d.second_gain;
      }
    } else if (d.operation == Operation::kLayerNorm || d.operation == Operation::kSoftmax) {
      rows.read_pixel(row, 0, 0, sums);
      const std::uint64_t radicand =
          d.operation == Operation::kSoftmax ? exponentiate(sums, d.gain) : centre(sums, d.epsilon);
      std::ranges::fill(parameters.biases, 0);
      std::ranges::fill(parameters.scales, rsqrt_scale(radicand, d.scale >> isa::kMultiplierBits));
    } else {
      slide(rows, row, weights, pixel, sums);
    }
    rows.write(row, sums.data(), parameters.biases.data(), parameters.scales.data());
  }
}

}  // namespace synapsex::npu
