#include "sw/evolution/variation.hpp"

namespace synapsex::evolution {
namespace {

/// Rounding never takes the result beyond the two.
float between(float own, float other, float share) {
  return std::min(std::max(own + share * (other - own), std::min(own, other)),
                  std::max(own, other));
}

void blend(Axiom* own, const Axiom* other, int count, float share) {
  for (int at = 0; at < count; ++at) {
    own[at].weight = between(own[at].weight, other[at].weight, share);
  }
}

/// Moves whatever both networks have a place for by `share` of the way to `parent`.
void blend(Network& child, const Network& parent, float share, Random& random) {
  for (int index = 1; index < std::min(child.depth(), parent.depth()); ++index) {
    AbstractionLayer& own = child.layers[index];
    const AbstractionLayer& other = parent.layers[index];
    const int feeds = std::min(child.layers[index - 1].width(), parent.layers[index - 1].width());
    const int width = std::min(own.width(), other.width());
    for (int node = 0; node < width; ++node) {
      own.nodes[node].bias = between(own.nodes[node].bias, other.nodes[node].bias, share);
      if (random.chance(share)) own.nodes[node].operation = other.nodes[node].operation;
    }
    if (own.width() == other.width()) {
      blend(own.axioms.data(), other.axioms.data(), feeds * width, share);
      continue;
    }
    for (int from = 0; from < feeds; ++from) {
      blend(&own.axiom(from, 0), &other.axiom(from, 0), width, share);
    }
  }
}

}  // namespace

Network reproduce(std::span<const Network* const> parents, Random& random) {
  // The shares are exponential draws over their total. To pick a parent evenly and give it two
  // draws is then the same as to pick one by its share.
  const auto draw = [&] { return 1e-6F - std::log(1 - random.uniform()); };
  const std::size_t frame = random.below(parents.size());
  Network child = *parents[frame];
  float total = draw();
  total += draw();
  for (std::size_t at = 0; at < parents.size(); ++at) {
    if (at == frame) continue;
    const float share = draw();
    total += share;
    blend(child, *parents[at], share / total, random);
  }
  return child;
}

}  // namespace synapsex::evolution
