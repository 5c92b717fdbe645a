// What software sees of the NPU: its registers, its errors and its table of networks.
#pragma once

#include <cstdint>
#include <string_view>

#include "models/isa/memory_map.hpp"

namespace synapsex::isa {

// Register i is coprocessor 2's register i, and the word at kNpuRegisters.base + 4 i. The host port
// has the first eight. Counters restart with each command.
#define SYNAPSEX_NPU_REGISTERS(X)                                                              \
  X(Operand0, 0, "first of seven operands")                                                    \
  X(Command, 7, "writing a command word starts the command")                                   \
  X(Status, 8, "bit 0 busy; bit 1 a no-wait command ended (the interrupt); a write clears it") \
  X(Error, 9, "why the last command failed")                                                   \
  X(Result, 10, "result of the last command that has one")                                     \
  X(Seed, 11, "dropout seed")                                                                  \
  X(Passes, 12, "Monte Carlo passes of an inference that names no count")                      \
  X(ArraySize, 13, "side of the matrix unit")                                                  \
  X(BusBytes, 14, "width of the memory port")                                                  \
  X(ScratchpadBytes, 15, "size of the scratchpad")                                             \
  X(Cycles, 16, "cycles from the command to its end")                                          \
  X(MacsLow, 17, "multiply-accumulates, low word")                                             \
  X(MacsHigh, 18, "multiply-accumulates, high word")                                           \
  X(BytesRead, 19, "bytes read from the bus")                                                  \
  X(BytesWritten, 20, "bytes written to the bus")                                              \
  X(StallWeights, 21, "cycles in which the datapath waited for weights")                       \
  X(StallDma, 22, "cycles in which only a load or store ran")                                  \
  X(StallControl, 23, "cycles spent on operands and descriptors alone")                        \
  X(StallPipeline, 24, "cycles in which the datapath drained")                                 \
  X(EnsembleCycles, 25, "cycles in the ensemble unit")

#define SYNAPSEX_NPU_ERRORS(X)                                                            \
  X(None, 0, "no error")                                                                  \
  X(UnknownCommand, 1, "the NPU has no such command")                                     \
  X(NoNetwork, 2, "no network with this id is loaded; use TRAIN_ANN or LOAD_ALL first")   \
  X(NoInput, 3, "there is no input; give --image, or use SET_INPUT")                      \
  X(NotInferred, 4, "the network has not inferred yet; use INFER_ANN first")              \
  X(BadOperand, 5, "an operand is misaligned, out of range, or overlaps the destination") \
  X(BadDescriptor, 6, "a descriptor has an unknown operation, or a size out of range")    \
  X(BusError, 7, "the NPU touched an address that is not memory")                         \
  X(HostFailed, 8, "the host could not carry out the command")

enum class NpuRegister : std::uint32_t { SYNAPSEX_NPU_REGISTERS(SYNAPSEX_ENUMERATOR) };
enum class NpuError : std::uint32_t { SYNAPSEX_NPU_ERRORS(SYNAPSEX_ENUMERATOR) };

std::string_view describe(NpuError error);

constexpr std::uint32_t address_of(NpuRegister reg) {
  return kNpuRegisters.base + 4 * static_cast<std::uint32_t>(reg);
}

inline constexpr std::uint32_t kNpuOperands = 7;
inline constexpr std::uint32_t kStatusBusy = 1;
inline constexpr std::uint32_t kStatusDone = 2;
inline constexpr std::uint32_t kDefaultSeed = 1;
inline constexpr std::uint32_t kDefaultPasses = 10;
inline constexpr std::uint32_t kMaxPasses = 4096;
inline constexpr std::uint32_t kMaxNetworks = 16;
inline constexpr std::uint32_t kMaxClasses = 1024;
inline constexpr std::uint32_t kMaxMatmulSide = 16384;
/// Means are Q16 and variances Q32.
inline constexpr std::uint32_t kProbabilityBits = 16;

// One network's row in the table, which the host fills. All zero while no network has this id.
#define SYNAPSEX_NETWORK_ENTRY_FIELDS(X)                                                 \
  X(dropout_list) /* descriptors, with Monte Carlo dropout */                            \
  X(plain_list)   /* descriptors, without */                                             \
  X(image)        /* the image as height x width x channels bytes; 0 if there is none */ \
  X(result)       /* `classes` means, then `classes` variances, as words */              \
  X(classes)                                                                             \
  X(result_bytes) /* with no classes, the result is this many int8 values */             \
  X(reserved1)                                                                           \
  X(reserved2)

struct NetworkEntry {
#define SYNAPSEX_FIELD(name) std::uint32_t name;
  SYNAPSEX_NETWORK_ENTRY_FIELDS(SYNAPSEX_FIELD)
#undef SYNAPSEX_FIELD
};

/// The table opens external memory. The word after it is the result of GET_NUM_CLASSES.
inline constexpr std::uint32_t kNetworkTable = kExternal.base;
inline constexpr std::uint32_t kClassCountAddress =
    kNetworkTable + kMaxNetworks * sizeof(NetworkEntry);
/// The host places networks from here up to the middle of external memory; the rest is the user's.
inline constexpr Region kNetworkArea{kExternal.base + 4096, kExternal.size / 2 - 4096};

}  // namespace synapsex::isa
