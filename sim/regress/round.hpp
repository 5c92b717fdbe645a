// A round powers up one SoC, in a set-up drawn from its seed, and runs a few random cases on it in
// lockstep. Rounds are independent, so they can run in any order and be replayed alone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/regress/case.hpp"
#include "sim/regress/coverage.hpp"
#include "sim/regress/npu_jobs.hpp"

namespace synapsex::sim {

inline constexpr std::uint32_t kProgramsInRound = 16;

struct Round {
  std::uint64_t seed = 1;
  std::uint64_t number = 0;
  std::uint32_t programs = kProgramsInRound;  ///< one NPU job follows each
  std::string configuration;                  ///< empty: each in turn
  std::uint32_t memory_latency = 0;           ///< 0: random
  bool measures_coverage = false;

  void fields(auto& archive) {
    archive(seed, number, programs, configuration, memory_latency, measures_coverage);
  }
};

struct RandomCase {
  SetUp set_up;
  Program program;
  std::optional<NpuJob> job;  ///< that `program` carries out
};

/// A program for an even index, and an NPU job for an odd one.
RandomCase random_case(const Round& round, std::uint32_t index);

struct Totals {
  std::uint64_t programs = 0;
  std::uint64_t npu_jobs = 0;
  std::uint64_t instructions = 0;
  std::uint64_t npu_commands = 0;  ///< of the jobs and of the programs
  std::uint64_t cycles = 0;

  void add(const Statistics& counts);
  void add(const Totals& other);
};

struct RoundResult {
  std::string configuration;
  Totals totals;
  std::optional<std::uint32_t> failed_case;
  std::string failure;
  Coverage coverage;

  void fields(auto& archive) { archive(configuration, totals, failed_case, failure, coverage); }
};

/// It ends at the first case that fails; one that hangs, or compares nothing, has failed.
RoundResult run_round(const Round& round);

}  // namespace synapsex::sim
