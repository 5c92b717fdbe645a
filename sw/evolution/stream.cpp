#include "sw/evolution/stream.hpp"

#include <stdexcept>

#include "sw/evolution/problem.hpp"

namespace synapsex::evolution {

Stream::Stream(const Network& network, Splitter splitter) : network_(network), splitter_(splitter) {
  for (const AbstractionLayer& layer : network.layers) {
    nodes_.emplace_back(layer.nodes.size());
    held_.emplace_back(layer.axioms.size());
  }
}

std::span<const float> Stream::step(std::span<const float> features) {
  take(features);
  for (int layer = 1; layer < network_.depth(); ++layer) fire(layer);
  for (int layer = 1; layer < network_.depth(); ++layer) carry(layer);
  return nodes_.back();
}

std::span<const float> Stream::evaluate(std::span<const float> features) {
  take(features);
  for (int layer = 1; layer < network_.depth(); ++layer) {
    carry(layer);
    fire(layer);
  }
  return nodes_.back();
}

void Stream::take(std::span<const float> features) {
  if (features.size() != nodes_[0].size()) {
    throw std::invalid_argument("the features are not as many as the network's inputs");
  }
  std::ranges::transform(features, nodes_[0].begin(), tame);
}

void Stream::carry(int layer) {
  const AbstractionLayer& shape = network_.layers[layer];
  const std::vector<float>& before = nodes_[layer - 1];
  splitter_(shape, static_cast<int>(before.size()), [&](int begin, int end) {
    for (int from = begin; from < end; ++from) {
      float* held = &held_[layer][from * shape.nodes.size()];
      for (int to = 0; to < shape.width(); ++to) {
        held[to] = shape.axiom(from, to).weight * before[from];
      }
    }
  });
}

void Stream::fire(int layer) {
  const AbstractionLayer& shape = network_.layers[layer];
  const std::size_t feeds = nodes_[layer - 1].size();
  splitter_(shape, shape.width(), [&](int begin, int end) {
    for (int to = begin; to < end; ++to) {
      std::array<float, 2> sides{shape.nodes[to].bias, 0};
      for (std::size_t from = 0; from < feeds; ++from) {
        sides[from % 2] += held_[layer][from * shape.nodes.size() + to];
      }
      nodes_[layer][to] = apply(shape.nodes[to].operation, sides[0], sides[1]);
    }
  });
}

}  // namespace synapsex::evolution
