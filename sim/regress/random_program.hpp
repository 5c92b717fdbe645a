#pragma once

#include <cstdint>

#include "sim/regress/case.hpp"

namespace synapsex::sim {

struct ProgramOptions {
  /// Without interrupts, clocks and no_wait commands, every engine gives the same result.
  bool depends_on_time = true;
};

/// Dense in hazards, exceptions and interrupts. Its first data are those in on-chip RAM.
Program random_program(std::uint64_t seed, const ProgramOptions& options = {});

}  // namespace synapsex::sim
