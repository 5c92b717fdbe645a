// What the loader, the assembler and the boot ROM agree on.
#pragma once

#include <cstdint>
#include <string_view>

#include "models/isa/memory_map.hpp"

namespace synapsex::boot {

// The first words of isa::kBootRam. The loader fills those up to NpuPasses.
#define SYNAPSEX_BOOT_VARIABLES(X)                       \
  X(Entry, 0, "where the program starts")                \
  X(StackPointer, 1, "the first value of $sp")           \
  X(GlobalPointer, 2, "the first value of $gp")          \
  X(ReturnAddress, 3, "the first value of $ra")          \
  X(Handler, 4, "the program's exception handler, or 0") \
  X(HeapEnd, 5, "what sbrk returns next")                \
  X(Seed, 6, "for the NPU and the random-number calls")  \
  X(NpuPasses, 7, "for the NPU's Passes register")       \
  X(SavedK0, 8, "the program's $k0")                     \
  X(SavedK1, 9, "the program's $k1")                     \
  X(Detail, 10, "the value that a fault concerns")       \
  X(Scratch, 16, "from here on, the boot ROM's own")

// What the boot ROM writes to the console's Fault register. {} is the Detail variable.
#define SYNAPSEX_BOOT_FAULTS(X)                                                            \
  X(Exception, 0, "an exception; Detail is the NPU's error")                               \
  X(UnknownCall, 1, "there is no system call {}; the number of the call goes in $v0")      \
  X(FloatCall, 2, "system call {} needs floating point, which this CPU does not have")     \
  X(FileCall, 3, "system call {} needs files, which this SoC does not have; use --load")   \
  X(DesktopCall, 4, "system call {} needs MARS's dialogs or MIDI; use the console calls")  \
  X(HeapFull, 5, "sbrk cannot give {} bytes; the heap ends with the 4 MiB of data memory") \
  X(BadInteger, 6, "system call {} read a line that is not one 32-bit integer")            \
  X(BadBound, 7, "the bound of a random number must be positive, not {}")                  \
  X(NestedCall, 8, "a system call in a delay slot, or in a handler but outside .ktext")    \
  X(ManyGenerators, 9, "random generator {} is one too many; a program can use 64")        \
  X(InputEnded, 10, "the program has read past the end of its input {} times")             \
  X(BadBuffer, 11, "system call {} was given an address that is not memory; load it with la")

enum class Variable : std::uint32_t { SYNAPSEX_BOOT_VARIABLES(SYNAPSEX_ENUMERATOR) };
enum class Fault : std::uint32_t { SYNAPSEX_BOOT_FAULTS(SYNAPSEX_ENUMERATOR) };

constexpr std::uint32_t address_of(Variable variable) {
  return isa::kBootRam.base + 4 * static_cast<std::uint32_t>(variable);
}

/// A store here ends the run, and it needs no base register.
inline constexpr std::uint32_t kHaltAddress =
    isa::kConsoleMirror.base + 4 * static_cast<std::uint32_t>(isa::ConsoleRegister::kExit);
/// `main` returns here.
inline constexpr std::uint32_t kMainReturn = isa::kBootRom.base + 0x100;
/// A handler makes a system call by saving $k0 and $k1 and calling this with the link in $k1, since
/// a second exception would overwrite Cause and leave no address to return to.
inline constexpr std::uint32_t kHandlerCall = isa::kBootRom.base + 0x140;

// As in MARS.
inline constexpr std::uint32_t kStackPointer = 0x7FFFEFFC;
inline constexpr std::uint32_t kGlobalPointer = 0x10008000;
inline constexpr std::uint32_t kDataStart = 0x10010000;
inline constexpr std::uint32_t kHeapStart = 0x10040000;
inline constexpr std::uint32_t kHandlerAddress = 0x80000180;

/// The code of the trap that guards a division, as in GCC's output.
inline constexpr std::uint32_t kDivideByZeroCode = 7;
inline constexpr std::uint32_t kOverflowCode = 6;
/// Where a program's result goes: $t9.
inline constexpr std::uint32_t kResultRegister = 25;

}  // namespace synapsex::boot
