// Random work for the NPU. A job gives the same result whatever the scratchpad held before it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/base/random.hpp"
#include "models/isa/npu_commands.hpp"
#include "models/isa/npu_descriptor.hpp"
#include "sim/regress/case.hpp"

namespace synapsex::sim {

struct NpuJob {
  struct Call {
    isa::Command command;
    isa::Operands operands{};
    std::uint32_t seed = isa::kDefaultSeed;
    std::uint32_t passes = isa::kDefaultPasses;
    /// If set, the other operands are in a command block, and their registers hold rubbish.
    std::optional<std::uint32_t> register_mask;
    bool block_is_unmapped = false;
    /// The CPU does not wait, but loads and stores in RAM and external memory meanwhile.
    bool contended = false;
  };

  std::vector<Bytes> memory;
  std::uint32_t list_address = 0;
  std::vector<isa::Descriptor> list;  ///< without its End; empty if there is none
  std::vector<Call> calls;
  bool reads_registers = true;  ///< all of the NPU's, after each call

  [[nodiscard]] Program program() const;
};

/// A list of descriptors, a MATMUL, whole networks and their vote, or commands for the host.
NpuJob random_npu_job(std::uint64_t seed, const isa::Configuration& configuration);

NpuJob random_list_job(Random& random, const isa::Configuration& configuration);
NpuJob random_network_job(Random& random, const isa::Configuration& configuration);

/// Uniform, or only the extremes of int8 and uint8, or one value throughout.
std::vector<std::uint8_t> random_bytes(Random& random, std::size_t count);
/// From 1 to `most`, and often on or next to a multiple of `edge`.
std::uint32_t random_size(Random& random, std::uint32_t most, std::uint32_t edge);

}  // namespace synapsex::sim
