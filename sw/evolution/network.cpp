#include "sw/evolution/network.hpp"

namespace synapsex::evolution {

AbstractionLayer passing_layer(int width, Operation operation, float weight) {
  AbstractionLayer layer{std::vector(width, Node{operation}),
                         std::vector<Axiom>(static_cast<std::size_t>(width) * width)};
  for (int node = 0; node < width; ++node) layer.axiom(node, node).weight = weight;
  return layer;
}

std::vector<int> Network::widths() const {
  std::vector<int> widths(layers.size());
  std::ranges::transform(layers, widths.begin(), &AbstractionLayer::width);
  return widths;
}

std::size_t Network::axiom_count() const {
  std::size_t count = 0;
  for (const AbstractionLayer& layer : layers) count += layer.axioms.size();
  return count;
}

}  // namespace synapsex::evolution
