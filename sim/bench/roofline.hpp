// The fewest cycles that any NPU of a given size could take.
#pragma once

#include <cstdint>

#include "models/isa/configuration.hpp"
#include "sim/bench/workloads.hpp"

namespace synapsex::sim {

/// Useful work: no padding to whole tiles, and each byte once.
struct Demand {
  std::uint64_t macs = 0;
  std::uint64_t bytes = 0;  ///< weights, channel parameters, and the network's input and output

  [[nodiscard]] std::uint64_t roofline_cycles(const isa::Configuration& configuration) const;
  void fields(auto& archive) { archive(macs, bytes); }
};

/// Layers before the first dropout count once.
Demand demand_of(const Workload& workload, int layer, std::uint32_t passes);
Demand demand_of(const Workload& workload, std::uint32_t passes);

}  // namespace synapsex::sim
