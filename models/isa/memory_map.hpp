#pragma once

#include <cstdint>

namespace synapsex::isa {

struct Region {
  std::uint32_t base;
  std::uint32_t size;

  [[nodiscard]] constexpr bool contains(std::uint32_t address, std::uint32_t bytes = 1) const {
    return address - base < size && bytes <= size - (address - base);
  }
};

// Each region's size is a power of two and its base a multiple of that size.
inline constexpr Region kText{0x00400000, 4U << 20};
inline constexpr Region kData{0x10000000, 4U << 20};
inline constexpr Region kExternal{0x40000000, 512U << 20};
inline constexpr Region kStack{0x7FF00000, 1U << 20};
inline constexpr Region kBootRom{0xBFC00000, 8U << 10};
inline constexpr Region kConsole{0xFFFF0000, 256};
inline constexpr Region kNpuRegisters{0xFFFF1000, 128};
inline constexpr Region kHostPort{0xFFFF2000, 32};

}  // namespace synapsex::isa
