// A round powers up one SoC, in a set-up drawn from its seed, and runs a few random cases on it in
// lockstep. Rounds are independent, so they can run in any order and be replayed alone.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "sim/engine/engine.hpp"

namespace synapsex::sim {

inline constexpr std::uint32_t kProgramsInRound = 8;

struct Round {
  std::uint64_t seed = 1;
  std::uint64_t number = 0;
  std::uint32_t programs = kProgramsInRound;  ///< one NPU job follows each
  std::string configuration;                  ///< empty: each in turn
  std::uint32_t memory_latency = 0;           ///< 0: random

  void fields(auto& archive) { archive(seed, number, programs, configuration, memory_latency); }
};

struct RoundResult {
  std::uint64_t programs = 0;
  std::uint64_t instructions_compared = 0;
  std::uint64_t npu_jobs_compared = 0;
  std::uint64_t cycles = 0;
  std::uint32_t cases = 0;  ///< programs and NPU jobs that were started
  std::string failure;      ///< the case, the set-up and the first difference; empty if it passed

  void fields(auto& archive) {
    archive(programs, instructions_compared, npu_jobs_compared, cycles, cases, failure);
  }
};

EngineOptions engine_options(const Round& round);

/// On a new engine made from engine_options(round). It ends at the first case that fails; one that
/// hangs, or compares nothing, has failed.
RoundResult run_round(
    const Round& round, Engine& engine,
    const std::function<void(std::uint32_t number)>& before_case = [](std::uint32_t) {});

}  // namespace synapsex::sim
