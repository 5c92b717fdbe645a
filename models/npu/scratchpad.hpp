#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace synapsex::npu {

/// Addresses wrap at its size, a power of two. No one access is larger than that.
class Scratchpad {
 public:
  explicit Scratchpad(std::uint32_t size) : bytes_(size) {}

  void read(std::uint32_t address, void* to, std::uint32_t count) const {
    const std::uint32_t start = address & (size() - 1);
    const std::uint32_t before_end = std::min(count, size() - start);
    std::memcpy(to, &bytes_[start], before_end);
    if (before_end != count) read(0, static_cast<char*>(to) + before_end, count - before_end);
  }

  void write(std::uint32_t address, const void* from, std::uint32_t count) {
    const std::uint32_t start = address & (size() - 1);
    const std::uint32_t before_end = std::min(count, size() - start);
    std::memcpy(&bytes_[start], from, before_end);
    if (before_end != count) {
      write(0, static_cast<const char*>(from) + before_end, count - before_end);
    }
  }

  [[nodiscard]] std::uint32_t size() const { return bytes_.size(); }

 private:
  std::vector<std::uint8_t> bytes_;
};

}  // namespace synapsex::npu
