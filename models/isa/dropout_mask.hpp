// The Monte Carlo dropout mask, as docs/arithmetic.md defines it. Float and integer inference use
// the same mask, so they differ by rounding alone.
#pragma once

#include <cstdint>

namespace synapsex::isa {

inline constexpr std::uint32_t kMaskSeedStride = 0x85EBCA77;
inline constexpr std::uint32_t kMaskLayerStride = 0xC2B2AE3D;
inline constexpr std::uint32_t kMaskPassStride = 0x27D4EB2F;
inline constexpr std::uint32_t kMaskFirstMix = 0x7FEB352D;
inline constexpr std::uint32_t kMaskSecondMix = 0x846CA68B;

/// A drop probability in 65,536ths.
constexpr std::uint32_t dropout_threshold(float probability) {
  return static_cast<std::uint32_t>(probability * 131072 + 1) / 2;
}

constexpr std::uint32_t mask_key(std::uint32_t seed, std::uint32_t layer, std::uint32_t pass) {
  return seed * kMaskSeedStride + layer * kMaskLayerStride + pass * kMaskPassStride;
}

/// `element` is the index within one pass's output, in row, column, channel order.
constexpr bool mask_keeps(std::uint32_t key, std::uint32_t element, std::uint32_t threshold) {
  std::uint32_t x = key + element;
  x = (x ^ (x >> 16)) * kMaskFirstMix;
  x = (x ^ (x >> 15)) * kMaskSecondMix;
  return (x >> 16) >= threshold;
}

}  // namespace synapsex::isa
