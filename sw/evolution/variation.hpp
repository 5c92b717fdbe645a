// Generate, Mutate and Reproduce. Whatever they are given within the limits stays within them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "models/base/random.hpp"
#include "sw/evolution/network.hpp"

namespace synapsex::evolution {

std::vector<Operation> all_operations();

struct Limits {
  int max_layers = 4;  ///< the input and output layers count
  int max_nodes = 8;   ///< in a hidden layer
  float max_weight = 4;
  std::vector<Operation> operations = all_operations();

  bool operator==(const Limits&) const = default;
  void fields(auto& archive) { archive(max_layers, max_nodes, max_weight, operations); }
};

/// The chance of each change, besides that to a weight, which every mutation makes.
struct Rates {
  float new_node = 0.01F;
  float new_layer = 0.003F;
  float new_operation = 0.01F;

  bool operator==(const Rates&) const = default;
};

/// Throws InputError, which names `what`, unless `value` is in the range.
void require_within(std::string_view what, double value, double least, double most);
/// Throws InputError unless there can be a network with these ends and within these limits.
void validate(const Limits& limits, int inputs, int outputs);
/// Whether it is fully linked, never widens, and is within the limits.
bool obeys(const Network& network, const Limits& limits);

Network generate(int inputs, int outputs, const Limits& limits, Random& random);
void mutate(Network& network, const Limits& limits, const Rates& rates, Random& random);
/// The parents, one or more, have the same inputs and outputs. Each draws a share. That is its
/// chance to give the child's shape, and its part in each weight that it has a place for.
Network reproduce(std::span<const Network* const> parents, Random& random);

}  // namespace synapsex::evolution
