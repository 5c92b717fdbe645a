// Turns what a FieldWalker takes into bytes for another process of the same build. Not a storage
// format.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

#include "models/base/field_walker.hpp"

namespace synapsex::workers {

/// What a FieldWalker visits with, to write and to read.
struct Append {
  std::string& bytes;

  void operator()(void* data, std::size_t size) const {
    bytes.append(static_cast<const char*>(data), size);
  }
};

struct Consume {
  std::string_view& bytes;

  void operator()(void* data, std::size_t size) const {
    if (size > bytes.size()) throw std::runtime_error("a worker's message is cut short");
    bytes.remove_prefix(bytes.copy(static_cast<char*>(data), size));
  }
};

template <typename T>
std::string pack(const T& value) {
  std::string bytes;
  // One fields() serves both directions; this one only reads.
  FieldWalker<Append>{{bytes}}(const_cast<T&>(value));
  return bytes;
}

template <typename T>
T unpack(std::string_view bytes) {
  T value{};
  FieldWalker<Consume>{{bytes}}(value);
  return value;
}

}  // namespace synapsex::workers
