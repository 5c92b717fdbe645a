#include "sw/evolution/npu.hpp"

#include "models/base/error.hpp"
#include "models/nn/builder.hpp"

namespace synapsex::evolution {
namespace {

/// A channel of a dense layer. It is fed `sign` times what its node is, and the node's value is
/// the sum of its channels, each times its `gain`.
struct Channel {
  int node;
  float sign = 1;
  float gain = 1;
};

std::vector<Channel> plain_channels(int nodes) {
  std::vector<Channel> channels(nodes);
  for (int node = 0; node < nodes; ++node) channels[node].node = node;
  return channels;
}

/// What becomes of a negative sum.
float slope_of(const Node& node) {
  if (node.operation == Operation::kSum) return 1;
  if (node.operation == Operation::kRelu) return 0;
  if (node.operation == Operation::kLeakyRelu) return kLeakySlope;
  throw InputError("the NPU has no {}; limit the search to its operations",
                   kOperationNames.at(static_cast<std::size_t>(node.operation)));
}

bool is_all_sums(const AbstractionLayer& layer) {
  return std::ranges::all_of(layer.nodes, [](const Node& node) { return slope_of(node) == 1; });
}

/// The NPU has one activation for a whole layer, so each node is relu(x) - slope * relu(-x).
std::vector<Channel> rectified_channels(const AbstractionLayer& layer) {
  std::vector<Channel> channels = plain_channels(layer.width());
  for (int node = 0; node < layer.width(); ++node) {
    const float slope = slope_of(layer.nodes[node]);
    if (slope != 0) channels.push_back({node, -1, -slope});
  }
  return channels;
}

}  // namespace

std::vector<Operation> npu_operations() {
  return {Operation::kSum, Operation::kRelu, Operation::kLeakyRelu};
}

nn::FrozenNetwork freeze(const Network& network, int samples) {
  std::vector<AbstractionLayer> layers(network.layers.begin() + 1, network.layers.end());
  if (!is_all_sums(layers.back())) layers.push_back(passing_layer(layers.back().width()));

  nn::GraphBuilder builder({1, samples, network.layers[0].width()});
  nn::FrozenNetwork frozen{.layers = {{}}};
  std::vector<Channel> before = plain_channels(network.layers[0].width());
  for (const AbstractionLayer& layer : layers) {
    const bool is_linear = is_all_sums(layer);
    std::vector<Channel> channels =
        is_linear ? plain_channels(layer.width()) : rectified_channels(layer);
    builder.dense(builder.last(), static_cast<int>(channels.size()),
                  {is_linear ? nn::Activation::kNone : nn::Activation::kRelu});
    nn::FrozenLayer& dense = frozen.layers.emplace_back();
    for (const Channel& to : channels) {
      dense.bias.push_back(to.sign * layer.nodes[to.node].bias);
      for (const Channel& from : before) {
        dense.weights.push_back(to.sign * layer.axiom(from.node, to.node).weight * from.gain);
      }
    }
    before = std::move(channels);
  }
  frozen.graph = builder.graph();
  return frozen;
}

}  // namespace synapsex::evolution
