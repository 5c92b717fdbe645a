// What becomes of a network that a parser has accepted.
#pragma once

#include "models/compile/lower.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/inference.hpp"

namespace synapsex::fuzz {

/// A larger network meets no other code, and would only slow the search.
inline bool is_small(const nn::Graph& graph) {
  constexpr double kMostWork = 1 << 18;
  double work = nn::mac_count(graph);
  for (const nn::Layer& layer : graph.layers) {
    work += 1.0 * layer.shape.size() * layer.window.height * layer.window.width;
  }
  return work <= kMostWork;
}

inline std::vector<std::uint8_t> sample_input(const nn::Graph& graph) {
  std::vector<std::uint8_t> bytes(graph.layers.front().shape.size());
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = 89 * i;
  return bytes;
}

/// Runs it in float, and compiles it for the NPU.
inline void use_network(const nn::Model& model) {
  const nn::Graph& graph = model.network.graph;
  if (!is_small(graph)) return;
  nn::FloatNetwork(model.network).outputs(sample_input(graph), {.passes = 1});
  compile::lower(model.network, isa::configuration(), isa::kNetworkArea.base,
                 compile::head_of(model));
}

}  // namespace synapsex::fuzz
