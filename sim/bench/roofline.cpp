#include "sim/bench/roofline.hpp"

#include <algorithm>

#include "models/base/arithmetic.hpp"
#include "models/nn/builder.hpp"

namespace synapsex::sim {

std::uint64_t Demand::roofline_cycles(const isa::Configuration& configuration) const {
  const std::uint64_t side = configuration.array_size;
  return std::max(ceil_div(macs, side * side), ceil_div(bytes, configuration.bus_bytes));
}

Demand demand_of(const Workload& workload, int layer, std::uint32_t passes) {
  constexpr std::uint64_t kTwoWords = 8;  // a bias and a scale, or a mean and a variance
  const nn::Graph& graph = workload.graph;
  const bool classifies = workload.head == compile::Head::kClassifier;
  const bool repeats = classifies && compile::repeated_layers(graph)[layer];
  Demand demand{.macs = static_cast<std::uint64_t>(nn::mac_count(graph, layer)) *
                        (repeats ? passes : 1)};
  // Layer norm's gain and offset are folded into the next layer's weights.
  if (graph.layers[layer].kind != nn::LayerKind::kLayerNorm) {
    demand.bytes = nn::weight_count(graph, layer) + kTwoWords * nn::bias_count(graph, layer);
  }
  int first = 1;
  while (graph.layers[first].kind == nn::LayerKind::kReshape) ++first;
  if (layer == first) demand.bytes += graph.layers.front().shape.size();
  if (layer == compile::origin(graph, static_cast<int>(graph.layers.size()) - 1)) {
    demand.bytes += (classifies ? kTwoWords : 1) * graph.layers.back().shape.size();
  }
  return demand;
}

Demand demand_of(const Workload& workload, std::uint32_t passes) {
  Demand total;
  for (int layer = 1; layer < std::ssize(workload.graph.layers); ++layer) {
    const Demand demand = demand_of(workload, layer, passes);
    total.macs += demand.macs;
    total.bytes += demand.bytes;
  }
  return total;
}

}  // namespace synapsex::sim
