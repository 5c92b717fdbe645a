#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "models/isa/npu_registers.hpp"

namespace synapsex::sim {

/// What the NPU's counters must hold after a command, by the testbench's and the model's own count.
/// Each check returns what differs, or nothing.
struct NpuCounts {
  std::uint32_t cycles = 0;
  std::uint32_t vectors = 0;
  std::uint32_t bytes_read = 0;
  std::uint32_t bytes_written = 0;
  std::optional<std::uint64_t> macs = 0;  ///< not specified after a command that failed
  std::array<std::optional<std::uint32_t>, 5> stalls{};  ///< those that the program has read

  [[nodiscard]] std::string compare_traffic(std::uint32_t model_read,
                                            std::uint32_t model_written) const;
  /// For a value that the program read from a register.
  std::string check(isa::NpuRegister reg, std::uint32_t value);
};

}  // namespace synapsex::sim
