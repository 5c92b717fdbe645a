#pragma once

#include <cstdint>
#include <vector>

#include "sim/engine/engine.hpp"
#include "sim/engine/machine_code.hpp"

namespace synapsex::sim {

/// A program that is dense in hazards, exceptions and interrupts, and ends by writing Exit.
struct RandomProgram {
  /// The boot ROM, the code and the data.
  std::vector<MachineCode> pieces;

  void load_into(Engine& engine) const;
};

struct ProgramOptions {
  /// Without interrupts, clocks and no_wait commands, every engine gives the same result.
  bool depends_on_time = true;
};

RandomProgram random_program(std::uint64_t seed, const ProgramOptions& options = {});

}  // namespace synapsex::sim
