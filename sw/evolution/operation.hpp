// What a node can do with what it is fed.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

namespace synapsex::evolution {

/// Checkpoints store these numbers, so a new operation goes at the end.
enum class Operation : std::uint8_t {
  kSum,
  kDifference,
  kProduct,
  kQuotient,
  kClamp,
  kSoftsign,
  kBell,
  kWave,
  kRelu,
  kLeakyRelu,
};

inline constexpr std::array<std::string_view, 10> kOperationNames{
    "sum",      "difference", "product", "quotient", "clamp",
    "softsign", "bell",       "wave",    "relu",     "leaky relu"};

/// No node's value is larger, so with the limits on width and weight nothing overflows.
inline constexpr float kMaxValue = 1e6F;
inline constexpr float kSmallestDivisor = 0.125F;
inline constexpr float kLeakySlope = 0.125F;

inline float bound(float value, float limit) { return std::min(std::max(value, -limit), limit); }

/// `left` is the node's bias plus its axioms from even-numbered nodes, and `right` is the rest.
[[gnu::always_inline]] inline float apply(Operation operation, float left, float right) {
  const float sum = left + right;
  switch (operation) {
    case Operation::kSum:
      break;
    case Operation::kDifference:
      return bound(left - right, kMaxValue);
    case Operation::kProduct:
      return bound(left * right, kMaxValue);
    case Operation::kQuotient:  // left / right, but falling to 0 with a divisor near 0
      return bound(left * right / std::max(right * right, kSmallestDivisor * kSmallestDivisor),
                   kMaxValue);
    case Operation::kClamp:
      return bound(sum, 1);
    case Operation::kSoftsign:
      return sum / (1 + std::abs(sum));
    case Operation::kBell:
      return 1 / (1 + sum * sum);
    case Operation::kWave: {  // arcs of a parabola, with a period of 4
      const float phase = sum - 4 * std::nearbyint(sum / 4);
      return phase * (2 - std::abs(phase));
    }
    case Operation::kRelu:
      return bound(std::max(sum, 0.0F), kMaxValue);
    case Operation::kLeakyRelu:
      return bound(std::max(sum, kLeakySlope * sum), kMaxValue);
  }
  return bound(sum, kMaxValue);
}

}  // namespace synapsex::evolution
