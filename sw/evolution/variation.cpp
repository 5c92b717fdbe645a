#include "sw/evolution/variation.hpp"

#include <utility>

#include "models/base/error.hpp"

namespace synapsex::evolution {
namespace {

/// Features and most nodes' values are about 1 in size, so a larger change only saturates them,
/// however large a weight may grow.
float reach(const Limits& limits) { return std::min(limits.max_weight, 4.0F); }

bool allows(const Limits& limits, Operation operation) {
  return std::ranges::find(limits.operations, operation) != limits.operations.end();
}

/// A sum if that is allowed, since it passes a value on unchanged.
Operation plainest(const Limits& limits) {
  return allows(limits, Operation::kSum) ? Operation::kSum : limits.operations[0];
}

/// From `largest` down over `octaves`, each octave as likely as another.
float any_scale(float largest, float octaves, Random& random) {
  return largest * std::exp2(-octaves * random.uniform());
}

/// In proportion to its axioms.
int draw_layer(const Network& network, Random& random) {
  int index = 1;
  for (std::size_t at = random.below(network.axiom_count());
       at >= network.layers[index].axioms.size(); ++index) {
    at -= network.layers[index].axioms.size();
  }
  return index;
}

/// The step's size is drawn afresh over several octaves, which suits every stage of a search.
void change_weight(Network& network, const Limits& limits, Random& random) {
  // A small layer has few of the weights, but each touches more, so it gets more turns and finer.
  const bool evenly = random.chance(0.2F);
  const int index = evenly ? random.between(1, network.depth() - 1) : draw_layer(network, random);
  const float step = any_scale(reach(limits) / 2, evenly ? 9 : 5, random);
  float change = step * random.uniform(-1, 1);
  const auto move = [&](float& weight) { weight = bound(weight + change, limits.max_weight); };

  AbstractionLayer& layer = network.layers[index];
  const int feeds = network.layers[index - 1].width();
  // The biases, as -1, and the first inputs get more turns too: an Input puts its broadest first.
  const int from = evenly && index == 1
                       ? std::min<int>(std::pow(feeds + 2.0F, random.uniform()), feeds + 1) - 2
                       : random.between(-1, feeds - 1);
  const int to = random.below(layer.nodes.size());
  if (from < 0) return move(layer.nodes[to].bias);
  if (random.chance(0.5F)) return move(layer.axiom(from, to).weight);
  // What one node says often matters to all that hear it, and often in the same way.
  const bool alike = random.chance(0.5F);
  for (int each = 0; each < layer.width(); ++each) {
    move(layer.axiom(from, each).weight);
    if (!alike) change = step * random.uniform(-1, 1);
  }
}

void change_operation(Network& network, const Limits& limits, Random& random) {
  std::vector<Node>& nodes = network.layers[random.between(1, network.depth() - 1)].nodes;
  nodes[random.below(nodes.size())].operation = random.pick(limits.operations);
}

/// The new node is fed as one of its neighbours is, and is hardly heard at first.
void add_node(Network& network, const Limits& limits, Random& random) {
  std::vector<int> roomy;
  for (int index = 1; index + 1 < network.depth(); ++index) {
    const int room = std::min(limits.max_nodes, network.layers[index - 1].width());
    if (network.layers[index].width() < room) roomy.push_back(index);
  }
  if (roomy.empty()) return;
  const int index = random.pick(roomy);
  AbstractionLayer& layer = network.layers[index];
  const AbstractionLayer old = layer;
  const int model = random.below(old.nodes.size());
  layer.nodes.push_back({random.pick(limits.operations), old.nodes[model].bias});
  const int feeds = network.layers[index - 1].width();
  layer.axioms.resize(feeds * layer.nodes.size());
  for (int from = 0; from < feeds; ++from) {
    for (int to = 0; to < layer.width(); ++to) {
      layer.axiom(from, to) = old.axiom(from, to < old.width() ? to : model);
    }
  }
  AbstractionLayer& next = network.layers[index + 1];
  const float step = any_scale(reach(limits) / 4, 8, random);
  for (int to = 0; to < next.width(); ++to) next.axioms.push_back({step * random.uniform(-1, 1)});
}

/// The new layer passes on the values of the one before it.
void add_layer(Network& network, const Limits& limits, Random& random) {
  const int after = random.between(1, network.depth() - 1);
  const int width = network.layers[after].width();
  if (network.depth() >= limits.max_layers || width > limits.max_nodes) return;
  network.layers.insert(network.layers.begin() + after + 1,
                        passing_layer(width, plainest(limits), std::min(1.0F, limits.max_weight)));
}

}  // namespace

std::vector<Operation> all_operations() {
  std::vector<Operation> all(kOperationNames.size());
  for (std::size_t at = 0; at < all.size(); ++at) all[at] = static_cast<Operation>(at);
  return all;
}

void validate(const Limits& limits, int inputs, int outputs) {
  require_within("the number of inputs", inputs, 1, kMaxWidth);
  if (outputs < 1 || outputs > inputs) {
    throw InputError(
        "no layer may be wider than the one before, so {} inputs cannot feed {} outputs", inputs,
        outputs);
  }
  require_within("the limit on layers", limits.max_layers, 2, kMaxLayers);
  require_within("the limit on nodes", limits.max_nodes, limits.max_layers > 2 ? outputs : 1,
                 kMaxWidth);
  require_within("the limit on weights", limits.max_weight, 1 / kMaxWeight, kMaxWeight);
  require_within("the number of operations", limits.operations.size(), 1, kOperationNames.size());
  for (const Operation operation : limits.operations) {
    require_within("an operation", static_cast<int>(operation), 0, kOperationNames.size() - 1);
  }
}

void require_within(std::string_view what, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw InputError("{} is {:.10g}; it must be from {:.7g} to {:.10g}", what, value, least, most);
}

bool obeys(const Network& network, const Limits& limits) {
  if (network.depth() < 2 || network.depth() > limits.max_layers) return false;
  if (!network.layers[0].axioms.empty()) return false;
  const auto fits = [&](float weight) { return std::abs(weight) <= limits.max_weight; };
  for (int index = 1; index < network.depth(); ++index) {
    const auto& [nodes, axioms] = network.layers[index];
    const std::size_t feeds = network.layers[index - 1].nodes.size();
    const bool is_hidden = index + 1 < network.depth();
    if (nodes.empty() || nodes.size() > feeds || axioms.size() != feeds * nodes.size() ||
        (is_hidden && std::ssize(nodes) > limits.max_nodes) ||
        !std::ranges::all_of(axioms, fits, &Axiom::weight) ||
        !std::ranges::all_of(nodes, [&](const Node& node) {
          return fits(node.bias) && allows(limits, node.operation);
        })) {
      return false;
    }
  }
  return true;
}

Network generate(int inputs, int outputs, const Limits& limits, Random& random) {
  // Small and plain networks are the likeliest, since a search can grow them and cannot prune.
  int depth = 2;
  while (depth < limits.max_layers && random.chance(0.25F)) ++depth;
  const float spare = std::log2(limits.max_weight / reach(limits));  // octaves
  Network network{{{std::vector<Node>(inputs)}}};
  for (int index = 1; index < depth; ++index) {
    const int feeds = network.layers.back().width();
    const int width =
        index + 1 < depth ? random.between(outputs, std::min(feeds, limits.max_nodes)) : outputs;
    AbstractionLayer layer{std::vector<Node>(width),
                           std::vector<Axiom>(std::size_t(feeds) * width)};
    const float bias = any_scale(limits.max_weight, spare + 4, random);
    for (Node& node : layer.nodes) {
      node.operation = random.chance(0.75F) ? plainest(limits) : random.pick(limits.operations);
      node.bias = bias * random.uniform(-1, 1);
    }
    // Many feeds with large weights are mere noise.
    const float weight = any_scale(limits.max_weight, spare + std::log2(4.0F * feeds), random);
    for (Axiom& axiom : layer.axioms) axiom.weight = weight * random.uniform(-1, 1);
    network.layers.push_back(std::move(layer));
  }
  return network;
}

void mutate(Network& network, const Limits& limits, const Rates& rates, Random& random) {
  if (random.chance(rates.new_layer)) add_layer(network, limits, random);
  if (random.chance(rates.new_node)) add_node(network, limits, random);
  if (random.chance(rates.new_operation)) change_operation(network, limits, random);
  change_weight(network, limits, random);
}

}  // namespace synapsex::evolution
