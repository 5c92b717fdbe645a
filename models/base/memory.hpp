#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace synapsex {

/// Direct access to the SoC's memories, for the models.
class Memory {
 public:
  virtual ~Memory() = default;
  /// The bytes at `address`, or null unless all `size` of them lie in one memory.
  virtual const std::uint8_t* readable(std::uint32_t address, std::uint32_t size) = 0;
  /// The same, for a caller that writes every one of those bytes.
  virtual std::uint8_t* writable(std::uint32_t address, std::uint32_t size) = 0;

  using SharedBytes = std::shared_ptr<const std::vector<std::uint8_t>>;
  /// Writes bytes that never change, so that a memory which still holds them can skip the copy.
  /// False unless they all lie in one memory.
  virtual bool install(std::uint32_t address, const SharedBytes& bytes) {
    std::uint8_t* place = writable(address, bytes->size());
    if (place != nullptr) std::copy(bytes->begin(), bytes->end(), place);
    return place != nullptr;
  }
};

}  // namespace synapsex
