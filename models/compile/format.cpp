#include "models/compile/format.hpp"

#include <algorithm>
#include <cmath>

#include "models/npu/arithmetic.hpp"

namespace synapsex::compile {
namespace {

/// Keeps the scale of a tensor that is always zero finite.
constexpr double kSmallestScale = 1e-12;

}  // namespace

Format Format::covering(nn::Range range) {
  const double low = std::min(range.low, 0.0F);
  const double scale = std::max((std::max(range.high, 0.0F) - low) / 255, kSmallestScale);
  return {scale, static_cast<int>(std::lround(-128 - low / scale))};
}

Format Format::symmetric(nn::Range range) {
  return {std::max(std::max(-range.low, range.high) / 127.0, kSmallestScale)};
}

std::uint8_t Format::encode(double value) const {
  return static_cast<std::uint8_t>(
      std::lround(std::clamp<double>(value / scale + zero, lowest(), lowest() + 255)));
}

double Format::decode(std::uint8_t byte) const {
  return ((is_unsigned ? int{byte} : int{static_cast<std::int8_t>(byte)}) - zero) * scale;
}

std::uint32_t encode_scale(double factor) {
  int exponent = 0;
  std::frexp(factor, &exponent);
  const int shift = std::clamp(isa::kMultiplierBits - exponent, 0, 63);
  const double largest = (1 << isa::kMultiplierBits) - 1;
  return npu::scale_word(std::lround(std::min(std::ldexp(factor, shift), largest)), shift);
}

}  // namespace synapsex::compile
