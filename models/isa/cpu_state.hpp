// What software sees of the CPU: its registers, coprocessor 0 and its exceptions.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "models/isa/memory_map.hpp"

namespace synapsex::isa {

// Select 0 only. Every other register reads as 0 and ignores writes.
#define SYNAPSEX_CP0_REGISTERS(X)                                             \
  X(BadVAddr, 8, "the address of the last address error or bus error")        \
  X(Count, 9, "counts clock cycles")                                          \
  X(Compare, 11, "the timer fires when Count equals it; a write clears that") \
  X(Status, 12, "interrupt enable, exception level and interrupt mask")       \
  X(Cause, 13, "exception code, pending interrupts and the delay-slot bit")   \
  X(Epc, 14, "where eret resumes")

#define SYNAPSEX_EXCEPTIONS(X)                                       \
  X(Interrupt, 0, "interrupt")                                       \
  X(LoadAddress, 4, "unaligned load or instruction fetch")           \
  X(StoreAddress, 5, "unaligned store")                              \
  X(FetchBus, 6, "instruction fetch from an unmapped address")       \
  X(DataBus, 7, "load or store at an unmapped or read-only address") \
  X(Syscall, 8, "system call")                                       \
  X(Break, 9, "break instruction")                                   \
  X(Reserved, 10, "reserved or floating-point instruction")          \
  X(Overflow, 12, "arithmetic overflow")                             \
  X(Trap, 13, "trap")                                                \
  X(Coprocessor2, 18, "the NPU refused a command")                   \
  X(None, 31, "no exception")

// Why no instruction retires in a cycle.
#define SYNAPSEX_STALLS(X)                                                   \
  X(None, 0, "an instruction retires")                                       \
  X(Fetch, 1, "waiting for an instruction")                                  \
  X(LoadUse, 2, "waiting for the result of a load or a multiplication")      \
  X(Branch, 3, "a skipped delay slot")                                       \
  X(Divide, 4, "waiting for the divider")                                    \
  X(Memory, 5, "waiting for the data bus")                                   \
  X(Npu, 6, "waiting for the NPU")                                           \
  X(Flush, 7, "refilling after an exception or a coprocessor 0 instruction") \
  X(Sleep, 8, "waiting for an interrupt")

enum class Cp0Register : std::uint32_t { SYNAPSEX_CP0_REGISTERS(SYNAPSEX_ENUMERATOR) };
enum class Exception : std::uint8_t { SYNAPSEX_EXCEPTIONS(SYNAPSEX_ENUMERATOR) };
enum class Stall : std::uint8_t { SYNAPSEX_STALLS(SYNAPSEX_ENUMERATOR) };

std::string_view describe(Exception exception);

inline constexpr std::uint32_t kResetVector = kBootRom.base;
/// Every exception and interrupt starts here.
inline constexpr std::uint32_t kExceptionVector = kBootRom.base + 0x380;

// Status, which is 0 after reset.
inline constexpr std::uint32_t kInterruptEnable = 1U << 0;
inline constexpr std::uint32_t kExceptionLevel = 1U << 1;
// The mask in Status and the pending bits in Cause.
inline constexpr std::uint32_t kSoftwareInterrupts = 3U << 8;
inline constexpr std::uint32_t kNpuInterrupt = 1U << 10;
inline constexpr std::uint32_t kTimerInterrupt = 1U << 15;
inline constexpr std::uint32_t kAllInterrupts = 0xFFU << 8;
// Cause.
inline constexpr std::uint32_t kInDelaySlot = 1U << 31;
constexpr Exception exception_of(std::uint32_t cause) {
  return static_cast<Exception>(cause >> 2 & 31);
}

struct Registers {
  std::array<std::uint32_t, 32> gpr{};
  std::uint32_t hi = 0;
  std::uint32_t lo = 0;
  std::uint32_t pc = kResetVector;  ///< of the next instruction to retire
  std::uint32_t status = 0;
  std::uint32_t cause = 0;
  std::uint32_t epc = 0;
  std::uint32_t bad_address = 0;
};

/// What one instruction did. One that raises an exception, or gives way to an interrupt, does
/// nothing else.
struct Retirement {
  std::uint32_t pc = 0;
  std::uint32_t word = 0;     ///< 0 if it could not be fetched
  std::uint32_t value = 0;    ///< written to `destination`, else 0
  std::uint32_t address = 0;  ///< of the word that it read or wrote, else 0
  std::uint32_t stored = 0;   ///< the written bytes in their lanes, the rest 0
  std::uint8_t destination = 0;
  std::uint8_t read_lanes = 0;  ///< bit i: byte i of the word
  std::uint8_t write_lanes = 0;
  Exception exception = Exception::kNone;

  bool operator==(const Retirement&) const = default;
};

}  // namespace synapsex::isa
