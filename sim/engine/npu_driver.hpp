// Runs one NPU command with no program of the caller's, for benchmarks and tests.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "models/isa/npu_commands.hpp"
#include "sim/engine/engine.hpp"

namespace synapsex::sim {

struct NpuCall {
  isa::Command command;
  isa::Operands operands{};
  std::vector<std::pair<isa::NpuRegister, std::uint32_t>> settings;  ///< written first
  std::uint64_t max_cycles = 0;
};

struct NpuReply {
  Stop stop;  ///< kExit once the command has ended, even if it failed
  std::array<std::uint32_t, 32> registers{};

  std::uint32_t operator[](isa::NpuRegister reg) const {
    return registers[static_cast<std::uint32_t>(reg)];
  }
};

/// The CPU issues the command and then reads every NPU register. The program for that replaces the
/// ROM and uses isa::kBootRam. Memory and the NPU keep their state between calls. Reset the engine
/// between a program of your own and a call.
NpuReply call_npu(Engine& engine, const NpuCall& call);

}  // namespace synapsex::sim
