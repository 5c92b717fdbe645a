// What becomes of a network that a parser has accepted.
#pragma once

#include "models/compile/lower.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/checkpoint.hpp"
#include "models/nn/inference.hpp"
#include "tests/fuzz/fuzz.hpp"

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

inline void require_reloads(const nn::Model& model) {
  require_no_refusal("a network that is accepted can be saved and loaded again", [&] {
    const std::string saved = nn::encode_checkpoint(model);
    const nn::Model loaded = nn::decode_checkpoint(saved);
    return loaded.network.graph == model.network.graph && nn::encode_checkpoint(loaded) == saved;
  });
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
