#include "sim/engine/npu_counts.hpp"

#include <fmt/core.h>

namespace synapsex::sim {

using enum isa::NpuRegister;

std::string NpuCounts::compare_traffic(std::uint32_t model_read,
                                       std::uint32_t model_written) const {
  if (bytes_read == model_read && bytes_written == model_written) return {};
  return fmt::format("the RTL reads {} bytes and writes {}, and the model {} and {}", bytes_read,
                     bytes_written, model_read, model_written);
}

std::string NpuCounts::check(isa::NpuRegister reg, std::uint32_t value) {
  const auto expect = [value](const char* name, std::uint32_t expected) {
    return value == expected ? "" : fmt::format("{} reads {}, not {}", name, value, expected);
  };
  if (reg == kCycles) return expect("Cycles", cycles);
  if (reg == kMacsLow && macs) return expect("MacsLow", *macs);
  if (reg == kMacsHigh && macs) return expect("MacsHigh", *macs >> 32);
  if (reg == kBytesRead) return expect("BytesRead", bytes_read);
  if (reg == kBytesWritten) return expect("BytesWritten", bytes_written);
  if (reg > kEnsembleCycles) return expect("an unused register", 0);
  if (reg < kStallWeights) return {};
  // A computation always waits for its first tile and drains after its last, and nothing else does.
  if ((reg == kStallWeights || reg == kStallPipeline) && (value == 0) != (vectors == 0)) {
    return fmt::format("{} datapath stalls came with {} vectors", value, vectors);
  }
  // A command starts, is decoded and finishes in cycles of their own.
  if (reg == kStallControl && cycles != 0 && value < 3) return expect("StallControl", 3);

  stalls.at(static_cast<int>(reg) - static_cast<int>(kStallWeights)) = value;
  std::uint32_t stalled = 0;
  for (const std::optional<std::uint32_t>& stall : stalls) {
    if (!stall) return {};
    stalled += *stall;
  }
  if (stalled + vectors == cycles) return {};
  return fmt::format("{} stalls and {} vectors do not add up to {} cycles", stalled, vectors,
                     cycles);
}

}  // namespace synapsex::sim
