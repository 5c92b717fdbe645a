// The sizes that follow from a descriptor.
#pragma once

#include <cstdint>

#include "models/base/arithmetic.hpp"
#include "models/isa/configuration.hpp"
#include "models/isa/npu_descriptor.hpp"

namespace synapsex::npu {

/// The passes that the loop is at. Outside a loop it is pass 0 alone.
struct Batch {
  std::uint32_t first = 0;
  std::uint32_t size = 1;
  bool last = true;
};

constexpr bool moves(const isa::Descriptor& d) {
  return d.operation == isa::Operation::kLoad || d.operation == isa::Operation::kStore;
}

constexpr bool computes(const isa::Descriptor& d) { return d.operation >= isa::Operation::kMatrix; }

constexpr bool streams_weights(const isa::Descriptor& d) {
  return d.operation == isa::Operation::kDepthwise ||
         (d.operation == isa::Operation::kMatrix && !d.has(isa::flag::kLocalWeights));
}

constexpr std::uint32_t item_count(const isa::Descriptor& d, Batch batch) {
  return d.has(isa::flag::kPerPass) ? batch.size : d.items;
}

constexpr std::uint32_t position_count(const isa::Descriptor& d) {
  return std::uint32_t{d.out_height} * d.out_width;
}

/// The bytes of one kernel row.
constexpr std::uint32_t window_span(const isa::Descriptor& d) {
  return (d.kernel_width - 1U) * d.source_stride + d.in_channels;
}

/// The stream of one group of `array_size` output channels: its tiles, then biases, then scales.
struct StreamLayout {
  std::uint32_t array_size;
  std::uint64_t tiles_per_kernel_row;
  std::uint64_t tile_bytes;
  std::uint64_t weight_bytes;
  std::uint64_t groups;

  constexpr StreamLayout(const isa::Descriptor& d, std::uint32_t size)
      : array_size(size),
        tiles_per_kernel_row(d.operation == isa::Operation::kMatrix
                                 ? ceil_div(window_span(d), size)
                                 : ceil_div(d.kernel_width, isa::kTapsPerTile)),
        tile_bytes(size * (d.operation == isa::Operation::kMatrix ? size : isa::kTapsPerTile + 1)),
        weight_bytes(d.kernel_height * tiles_per_kernel_row * tile_bytes),
        groups(ceil_div(d.out_channels, size)) {}

  [[nodiscard]] constexpr std::uint64_t group_bytes() const {
    return weight_bytes + 8 * std::uint64_t{array_size};
  }
  [[nodiscard]] constexpr std::uint64_t bytes() const { return groups * group_bytes(); }
};

/// False if the NPU stops at this descriptor with kBadDescriptor.
bool is_sound(const isa::Descriptor& d, Batch batch, const isa::Configuration& configuration);

/// Multiply-accumulates, padding taps included.
std::uint64_t mac_count(const isa::Descriptor& d, Batch batch);

}  // namespace synapsex::npu
