// A layered network whose weights and shape evolve. docs/evolution.md describes the model.
#pragma once

#include <cstddef>
#include <vector>

#include "sw/evolution/operation.hpp"

namespace synapsex::evolution {

inline constexpr int kMaxLayers = 64;
inline constexpr int kMaxWidth = 1 << 16;
inline constexpr float kMaxWeight = 1000;

struct Node {
  Operation operation = Operation::kSum;
  float bias = 0;

  bool operator==(const Node&) const = default;
};

/// A weighted link. The value that it holds between cycles is kept by a Stream.
struct Axiom {
  float weight = 0;

  bool operator==(const Axiom&) const = default;
};

struct AbstractionLayer {
  std::vector<Node> nodes;
  std::vector<Axiom> axioms;  ///< from every node of the layer before: [from][to]

  [[nodiscard]] int width() const { return static_cast<int>(nodes.size()); }
  Axiom& axiom(int from, int to) { return axioms[from * nodes.size() + to]; }
  [[nodiscard]] const Axiom& axiom(int from, int to) const {
    return axioms[from * nodes.size() + to];
  }
  bool operator==(const AbstractionLayer&) const = default;
  void fields(auto& archive) { archive(nodes, axioms); }
};

/// Each node takes only the node in its own place before it. By default it changes nothing.
AbstractionLayer passing_layer(int width, Operation operation = Operation::kSum, float weight = 1);

struct Network {
  /// The first takes the Input's features as they are, and has no axioms. The last is the output.
  std::vector<AbstractionLayer> layers;

  [[nodiscard]] int depth() const { return static_cast<int>(layers.size()); }
  [[nodiscard]] std::vector<int> widths() const;
  [[nodiscard]] std::size_t axiom_count() const;
  bool operator==(const Network&) const = default;
  void fields(auto& archive) { archive(layers); }
};

}  // namespace synapsex::evolution
