// The memory of a string, a vector, an array or a span of plain data, as memories and files take
// it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace synapsex {

std::span<const std::uint8_t> bytes_of(const auto& items) {
  const std::span view(items);
  return {reinterpret_cast<const std::uint8_t*>(view.data()), view.size_bytes()};
}

std::string_view chars_of(const auto& items) {
  const std::span view(items);
  return {reinterpret_cast<const char*>(view.data()), view.size_bytes()};
}

}  // namespace synapsex
