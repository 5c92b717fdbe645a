// The NPU's integer arithmetic, from docs/arithmetic.md.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

#include "models/isa/npu_arithmetic.hpp"
#include "models/isa/npu_descriptor.hpp"

namespace synapsex::npu {

constexpr std::uint32_t scale_word(std::uint32_t multiplier, std::uint32_t shift) {
  return multiplier | (shift & 63) << isa::kMultiplierBits;
}

/// By value, unlike std::clamp, so that loops over it vectorise.
constexpr std::int64_t clamped(std::int64_t value, std::int64_t low, std::int64_t high) {
  const std::int64_t raised = value < low ? low : value;
  return raised > high ? high : raised;
}

/// Multiplies and shifts, rounding half up and saturating.
constexpr std::int32_t apply_scale(std::int32_t accumulator, std::uint32_t scale) {
  const std::int64_t multiplier = scale & ((1U << isa::kMultiplierBits) - 1);
  const std::int64_t shift = scale >> isa::kMultiplierBits & 63;
  using Limits = std::numeric_limits<std::int32_t>;
  return static_cast<std::int32_t>(
      clamped(((2 * multiplier * accumulator >> shift) + 1) >> 1, Limits::min(), Limits::max()));
}

/// The activation and zero point of one descriptor.
struct Ramp {
  std::int64_t positive_slope;
  std::int64_t negative_slope;
  std::int64_t step;
  std::int64_t zero_point;
  std::int64_t lowest;

  static constexpr Ramp of(const isa::Descriptor& d) {
    return {d.positive_slope, d.negative_slope, d.step, d.zero_point,
            d.has(isa::flag::kUnsignedOutput) ? 0 : -128};
  }

  [[nodiscard]] constexpr std::int32_t operator()(std::int32_t accumulator,
                                                  std::uint32_t scale) const {
    constexpr std::int32_t kLimit = 1 << (isa::kScaledBits - 1);
    constexpr int kFraction = isa::kScaledFractionBits + isa::kSlopeFractionBits;
    const std::int64_t value = clamped(apply_scale(accumulator, scale), -kLimit, kLimit - 1);
    const std::int64_t positive = accumulator > 0 ? -1 : 0;
    const std::int64_t slope = (positive_slope & positive) | (negative_slope & ~positive);
    const std::int64_t jump = step << isa::kSlopeFractionBits & positive;
    const std::int64_t level = (value * slope + jump + (1 << (kFraction - 1))) >> kFraction;
    return static_cast<std::int32_t>(clamped(level + zero_point, lowest, lowest + 255));
  }
};

/// 2^(-x / 256), in the tables' format.
inline std::uint32_t exp2_negative(std::uint32_t x) {
  return x / 256 >= 16 ? 0 : isa::exp2_table()[x % 256] >> (x / 256);
}

/// The scale word that multiplies by 2^15 / sqrt(radicand) and shifts right by `shift` more.
inline std::uint32_t rsqrt_scale(std::uint64_t radicand, std::uint32_t shift) {
  const auto half_exponent = static_cast<std::uint32_t>(std::bit_width(radicand) - 1) / 2;
  const std::uint64_t mantissa = radicand * 256 >> (2 * half_exponent);
  return scale_word(isa::rsqrt_table()[mantissa - 256], half_exponent + shift);
}

}  // namespace synapsex::npu
