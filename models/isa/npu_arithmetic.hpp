// The constants and tables of docs/arithmetic.md.
#pragma once

#include <array>
#include <cstdint>

namespace synapsex::isa {

/// A scale word is a multiplier in its low bits and a right shift in the six above them.
inline constexpr int kMultiplierBits = 24;
/// Fraction bits of a scaled accumulator, and of the step.
inline constexpr int kScaledFractionBits = 8;
/// A scaled accumulator saturates to this width before it meets a slope.
inline constexpr int kScaledBits = 24;
inline constexpr int kSlopeFractionBits = 14;
/// Fraction bits of the softmax gain, which is in powers of two for each input step.
inline constexpr int kGainFractionBits = 14;
/// Fraction bits of a logit, which is in powers of two.
inline constexpr int kLogitFractionBits = 12;
/// Fraction bits of both tables.
inline constexpr int kTableFractionBits = 15;
/// Fraction bits of the reciprocal by which the ensemble unit normalises.
inline constexpr int kReciprocalBits = 40;

/// Entry i is 2^(-i / 256).
const std::array<std::uint16_t, 256>& exp2_table();
/// Entry i is 1 / sqrt((i + 256.5) / 256).
const std::array<std::uint16_t, 768>& rsqrt_table();

}  // namespace synapsex::isa
