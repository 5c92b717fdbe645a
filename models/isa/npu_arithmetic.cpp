#include "models/isa/npu_arithmetic.hpp"

#include <cmath>

namespace synapsex::isa {
namespace {

template <std::size_t Size>
std::array<std::uint16_t, Size> tabulate(double (*function)(double)) {
  std::array<std::uint16_t, Size> table{};
  for (std::size_t i = 0; i < Size; ++i) {
    table[i] = std::lround(std::ldexp(function(static_cast<double>(i)), kTableFractionBits));
  }
  return table;
}

}  // namespace

const std::array<std::uint16_t, 256>& exp2_table() {
  static const auto table = tabulate<256>([](double i) { return std::exp2(-i / 256); });
  return table;
}

const std::array<std::uint16_t, 768>& rsqrt_table() {
  static const auto table = tabulate<768>([](double i) { return std::sqrt(256 / (i + 256.5)); });
  return table;
}

}  // namespace synapsex::isa
