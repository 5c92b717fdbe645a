#pragma once

#include <array>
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
inline constexpr Region kText{0x00400000, 2U << 20};
inline constexpr Region kData{0x10000000, 4U << 20};
inline constexpr Region kExternal{0x40000000, 512U << 20};
inline constexpr Region kStack{0x7FF00000, 1U << 20};
inline constexpr Region kKernelText{0x80000000, 64U << 10};
inline constexpr Region kKernelData{0x90000000, 64U << 10};
inline constexpr Region kBootRom{0xBFC00000, 8U << 10};
inline constexpr Region kConsole{0xFFFF0000, 64};
inline constexpr Region kNpuRegisters{0xFFFF1000, 128};
inline constexpr Region kHostPort{0xFFFF2000, 32};
/// The boot ROM's variables, within reach of an offset from $zero.
inline constexpr Region kBootRam{0xFFFF8000, 4U << 10};
/// The console again, within the same reach, so that stopping needs no register.
inline constexpr Region kConsoleMirror{0xFFFF9000, kConsole.size};

/// The windows on the one on-chip RAM, in the order of their bytes in it. All of them can be read,
/// written and executed.
inline constexpr std::array kRamRegions{kData, kText, kStack, kKernelText, kKernelData, kBootRam};

/// Where a window starts in the RAM. Past the last window, the size of the RAM.
constexpr std::uint32_t ram_offset(std::size_t window) {
  return window == 0 ? 0 : ram_offset(window - 1) + kRamRegions[window - 1].size;
}
inline constexpr std::uint32_t kRamBytes = ram_offset(kRamRegions.size());

// The console's words. The first four are those of MARS and SPIM. The others read as 0.
#define SYNAPSEX_CONSOLE_REGISTERS(X)                                                \
  X(InputReady, 0, "reads as 1")                                                     \
  X(Input, 1, "a read waits for the next byte; all ones at the end of input")        \
  X(OutputReady, 2, "reads as 1")                                                    \
  X(Output, 3, "a write sends its low byte to standard output")                      \
  X(ErrorOutput, 4, "a write sends its low byte to standard error")                  \
  X(Exit, 5, "a write ends the run with this exit code")                             \
  X(Fault, 6, "a write ends the run as a fault; the value is the boot ROM's reason") \
  X(CyclesLow, 8, "clock cycles since reset, low word")                              \
  X(CyclesHigh, 9, "clock cycles since reset, high word")

#define SYNAPSEX_ENUMERATOR(name, value, ...) k##name = (value),
enum class ConsoleRegister : std::uint32_t { SYNAPSEX_CONSOLE_REGISTERS(SYNAPSEX_ENUMERATOR) };

constexpr std::uint32_t address_of(ConsoleRegister reg) {
  return kConsole.base + 4 * static_cast<std::uint32_t>(reg);
}

/// The clock rate by which cycles become time, in waveforms, TLM delays and the time system call.
inline constexpr std::uint32_t kClockHertz = 100'000'000;

}  // namespace synapsex::isa
