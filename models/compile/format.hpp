// How real numbers become the NPU's integers.
#pragma once

#include <cstdint>

#include "models/nn/frozen.hpp"

namespace synapsex::compile {

/// A stored integer q stands for (q - zero) * scale.
struct Format {
  double scale = 1;
  int zero = 0;
  bool is_unsigned = false;

  /// Spreads int8 over the range, widened to hold zero exactly.
  static Format covering(nn::Range range);
  /// The same with no zero point, which a product of two activations needs.
  static Format symmetric(nn::Range range);

  [[nodiscard]] int lowest() const { return is_unsigned ? 0 : -128; }
  [[nodiscard]] std::uint8_t encode(double value) const;
  [[nodiscard]] double decode(std::uint8_t byte) const;
};

/// The scale word nearest to a positive factor.
std::uint32_t encode_scale(double factor);

}  // namespace synapsex::compile
