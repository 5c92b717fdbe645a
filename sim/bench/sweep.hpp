// What a bigger array, a wider bus, more scratchpad or faster memory would give a workload.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/isa/configuration.hpp"
#include "sim/bench/workloads.hpp"

namespace synapsex::sim {

struct DesignPoint {
  isa::Configuration configuration;  ///< has a name only if it is built
  std::uint32_t memory_latency = 0;
  std::string_view varied;  ///< "baseline", "array", "bus", "scratchpad", "latency" or "named"
};

/// The baseline, each resource varied by itself, and then the other named configurations.
std::vector<DesignPoint> design_points(const isa::Configuration& baseline,
                                       std::uint32_t memory_latency);

/// None if the workload does not fit.
std::optional<std::uint64_t> estimate_cycles(const Workload& workload, const DesignPoint& point,
                                             std::uint32_t passes);

/// The resource whose doubling saves the most estimated cycles; for latency, its halving.
std::string limiting_resource(const Workload& workload, const DesignPoint& point,
                              std::uint32_t passes);

}  // namespace synapsex::sim
