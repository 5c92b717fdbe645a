// Random work for the NPU. A job gives the same result whatever the scratchpad held before it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/base/random.hpp"
#include "sim/engine/npu_driver.hpp"

namespace synapsex::sim {

struct NpuJob {
  struct Bytes {
    std::uint32_t address;
    std::vector<std::uint8_t> data;
  };

  std::string description;
  std::vector<Bytes> memory;
  std::vector<NpuCall> calls;
};

/// A list of descriptors, a MATMUL, or whole networks and their vote.
NpuJob random_npu_job(std::uint64_t seed, const isa::Configuration& configuration);

NpuJob random_list_job(Random& random, const isa::Configuration& configuration);
NpuJob random_matmul_job(Random& random, const isa::Configuration& configuration);
NpuJob random_network_job(Random& random, const isa::Configuration& configuration);

/// On an engine that was just reset. Returns the first stop that is not kExit, else the last.
Stop run_npu_job(Engine& engine, const NpuJob& job);

/// Uniform, or only the extremes of int8 and uint8, or one value throughout.
std::vector<std::uint8_t> random_bytes(Random& random, std::size_t count);
/// From 1 to `most`, and often on or next to a multiple of `edge`.
std::uint32_t random_size(Random& random, std::uint32_t most, std::uint32_t edge);

}  // namespace synapsex::sim
