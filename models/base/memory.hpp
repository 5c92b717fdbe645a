#pragma once

#include <cstdint>

namespace synapsex {

/// Direct access to the SoC's memories, for the models.
class Memory {
 public:
  virtual ~Memory() = default;
  /// The bytes at `address`, or null unless all `size` of them lie in one memory.
  virtual const std::uint8_t* readable(std::uint32_t address, std::uint32_t size) = 0;
  /// The same, for a caller that writes every one of those bytes.
  virtual std::uint8_t* writable(std::uint32_t address, std::uint32_t size) = 0;
};

}  // namespace synapsex
