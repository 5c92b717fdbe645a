#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace synapsex {

/// Unsigned sizes are worked in 64 bits, so that one near 2^32 does not wrap.
template <std::integral T>
using Widened = std::conditional_t<std::is_signed_v<T>, T, std::uint64_t>;

/// For a `value` that is not negative.
template <std::integral T>
constexpr Widened<T> ceil_div(T value, Widened<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <std::integral T>
constexpr Widened<T> round_up(T value, Widened<T> multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace synapsex
