#include "sim/bench/sweep.hpp"

#include <array>
#include <utility>

#include "models/base/error.hpp"
#include "models/npu/timing.hpp"

namespace synapsex::sim {
namespace {

struct Resource {
  std::string_view name;
  std::uint32_t& (*of)(DesignPoint&);
  std::vector<std::uint32_t> values;
};

std::array<Resource, 4> resources() {
  using Value = std::uint32_t&;
  return {
      {{"array", [](DesignPoint& p) -> Value { return p.configuration.array_size; }, {8, 16, 32}},
       {"bus", [](DesignPoint& p) -> Value { return p.configuration.bus_bytes; }, {8, 16, 32}},
       {"scratchpad",
        [](DesignPoint& p) -> Value { return p.configuration.scratchpad_bytes; },
        {128 << 10, 256 << 10, 512 << 10, 1024 << 10}},
       {"latency", [](DesignPoint& p) -> Value { return p.memory_latency; }, {5, 20, 50, 100}}}};
}

std::string_view built_name(const isa::Configuration& wanted) {
  for (const isa::Configuration& built : isa::configurations()) {
    if (built.array_size == wanted.array_size && built.bus_bytes == wanted.bus_bytes &&
        built.scratchpad_bytes == wanted.scratchpad_bytes) {
      return built.name;
    }
  }
  return {};
}

}  // namespace

std::vector<DesignPoint> design_points(const isa::Configuration& baseline,
                                       std::uint32_t memory_latency) {
  std::vector<DesignPoint> points{{baseline, memory_latency, "baseline"}};
  for (const Resource& resource : resources()) {
    for (const std::uint32_t value : resource.values) {
      DesignPoint point{baseline, memory_latency, resource.name};
      if (std::exchange(resource.of(point), value) == value) continue;
      point.configuration.name = built_name(point.configuration);
      points.push_back(point);
    }
  }
  for (const isa::Configuration& built : isa::configurations()) {
    if (built.name != baseline.name) points.push_back({built, memory_latency, "named"});
  }
  return points;
}

std::optional<std::uint64_t> estimate_cycles(const Workload& workload, const DesignPoint& point,
                                             std::uint32_t passes) {
  try {
    const auto steps = compile::schedule(workload.graph, point.configuration, workload.head);
    return npu::estimate_cycles(compile::descriptors_of(steps), passes, point.configuration,
                                point.memory_latency);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string limiting_resource(const Workload& workload, const DesignPoint& point,
                              std::uint32_t passes) {
  std::optional<std::uint64_t> fewest = estimate_cycles(workload, point, passes);
  if (!fewest) return "scratchpad";
  std::string_view limit = "none";
  for (const Resource& resource : resources()) {
    DesignPoint better = point;
    std::uint32_t& value = resource.of(better);
    value = resource.name == "latency" ? (value + 1) / 2 : 2 * value;
    const std::optional<std::uint64_t> cycles = estimate_cycles(workload, better, passes);
    if (!cycles || *cycles >= *fewest) continue;
    fewest = cycles;
    limit = resource.name;
  }
  return std::string(limit);
}

}  // namespace synapsex::sim
