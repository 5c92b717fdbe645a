#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/regress/npu_jobs.hpp"

namespace synapsex::sim {

/// Runs jobs on the NPU's model alone, to learn what they depend on.
class JobModel {
 public:
  struct Effects {
    std::vector<isa::Region> read;
    std::vector<std::uint8_t> written;     ///< every byte, in the order of the writes
    std::vector<std::uint32_t> registers;  ///< the error and the result of each call
    std::vector<std::uint8_t> scratchpad;  ///< at the end
  };

  explicit JobModel(const isa::Configuration& configuration);

  /// The scratchpad starts as zeros, or else as noise.
  Effects run(const NpuJob& job, bool noisy = false);
  /// Whether the job's outcome is the same whatever the scratchpad held.
  bool is_self_contained(const NpuJob& job);
  /// From memory, as the last job left it. Empty unless the bytes lie in one memory.
  std::vector<std::uint8_t> read(std::uint32_t address, std::uint32_t size);

 private:
  isa::Configuration configuration_;
  std::unique_ptr<Engine> memory_;  ///< an engine, for its memory alone
  std::vector<std::uint8_t> noise_;
};

}  // namespace synapsex::sim
