#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "models/isa/cpu_state.hpp"
#include "models/isa/instructions.hpp"

namespace synapsex::sim {

bool reads_rs(const isa::Instruction& row);
bool reads_rt(const isa::Instruction& row);

/// Holds the cycles that the CPU loses, and their causes, to the table in docs/cpu.md. It suits a
/// run with no random stalls or halts, and judges only code in on-chip memory.
class PipelineCheck {
 public:
  void stalled(isa::Stall cause, std::uint64_t cycles) {
    stalls_[static_cast<std::size_t>(cause) % stalls_.size()] += cycles;
  }
  /// What is wrong with the stalls before this instruction, or nothing.
  std::string retired(const isa::Retirement& retirement);

 private:
  struct Range {
    std::uint64_t least = 0;
    std::uint64_t most = 0;
  };
  static constexpr std::size_t kCauses = 16;

  [[nodiscard]] std::array<Range, kCauses> allowed(const isa::Retirement& retirement) const;

  std::array<std::uint64_t, kCauses> stalls_{};
  isa::Retirement previous_;
  int on_chip_ = 0;  ///< instructions in a row
};

}  // namespace synapsex::sim
