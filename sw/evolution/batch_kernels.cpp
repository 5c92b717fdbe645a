// Batch::evaluate. Its inputs are finite and stay so, which the compiler is told for this file.
#include <stdexcept>
#include <utility>

#include "sw/evolution/batch.hpp"

namespace synapsex::evolution {
namespace {

#if defined(__AVX512F__)
constexpr std::size_t kLanes = 16;
#elif defined(__AVX__)
constexpr std::size_t kLanes = 8;
#else
constexpr std::size_t kLanes = 4;
#endif
using Lanes [[gnu::vector_size(4 * kLanes)]] = float;

constexpr std::size_t kBlockVectors = Batch::kBlockSamples / kLanes;
constexpr std::size_t kPartVectors = Batch::kPartSamples / kLanes;
/// Independent sums that keep the multipliers busy, and fit the registers.
constexpr std::size_t kSums = 8;
constexpr int kGroup = kSums / kBlockVectors;

/// Both sides of each node in a layer: [node][sample].
using Sides = std::array<Lanes*, 2>;

/// The features of one part.
struct Sparse {
  const std::uint32_t* starts;
  const std::uint32_t* features;
  const Lanes* values;
};

template <int kNodes>
void feed_from_features(const Sparse input, const AbstractionLayer& layer, int first, Sides sides) {
  const std::size_t width = layer.nodes.size();
  const Axiom* axioms = layer.axioms.data() + first;
  std::array<std::array<float, kNodes>, 2> biases{};
  for (int node = 0; node < kNodes; ++node) biases[0][node] = layer.nodes[first + node].bias;

  std::size_t at = input.starts[0];
  for (std::size_t block = 0; block < Batch::kPartBlocks; ++block) {
#pragma GCC unroll 2
    for (int side = 0; side < 2; ++side) {
      Lanes sums[kNodes][kBlockVectors];
      for (int node = 0; node < kNodes; ++node) {
        for (Lanes& sum : sums[node]) sum = Lanes{} + biases[side][node];
      }
      for (const std::size_t end = input.starts[2 * block + side + 1]; at < end; ++at) {
        const Axiom* row = axioms + input.features[at] * width;
        for (int node = 0; node < kNodes; ++node) {
          for (std::size_t vector = 0; vector < kBlockVectors; ++vector) {
            sums[node][vector] += row[node].weight * input.values[at * kBlockVectors + vector];
          }
        }
      }
      for (int node = 0; node < kNodes; ++node) {
        Lanes* out = sides[side] + (first + node) * kPartVectors + block * kBlockVectors;
        for (std::size_t vector = 0; vector < kBlockVectors; ++vector) {
          out[vector] = sums[node][vector];
        }
      }
    }
  }
}

/// As many nodes from `first` on as fit the registers.
template <int kNodes = kGroup>
void feed_group(const Sparse& input, const AbstractionLayer& layer, int first, Sides sides) {
  if (layer.width() - first >= kNodes) {
    feed_from_features<kNodes>(input, layer, first, sides);
  } else if constexpr (kNodes > 1) {
    feed_group<kNodes - 1>(input, layer, first, sides);
  }
}

void feed_from_layer(const Lanes* before, int feeds, const AbstractionLayer& layer, int node,
                     Sides sides) {
  for (int side = 0; side < 2; ++side) {
    const float bias = side == 0 ? layer.nodes[node].bias : 0;
    for (std::size_t first = 0; first < kPartVectors; first += kSums) {
      Lanes sums[kSums];
      for (Lanes& sum : sums) sum = Lanes{} + bias;
      for (int from = side; from < feeds; from += 2) {
        const float weight = layer.axiom(from, node).weight;
        const Lanes* values = before + from * kPartVectors + first;
        for (std::size_t at = 0; at < kSums; ++at) sums[at] += weight * values[at];
      }
      Lanes* out = sides[side] + node * kPartVectors + first;
      for (std::size_t at = 0; at < kSums; ++at) out[at] = sums[at];
    }
  }
}

/// Leaves the node's values in place of its left side.
template <std::size_t kOperation = 0>
void fire(const AbstractionLayer& layer, int node, Sides sides) {
  constexpr auto kChosen = static_cast<Operation>(kOperation);
  if (layer.nodes[node].operation == kChosen) {
    auto* left = reinterpret_cast<float*>(sides[0] + node * kPartVectors);
    const auto* right = reinterpret_cast<const float*>(sides[1] + node * kPartVectors);
#pragma omp simd
    for (std::size_t at = 0; at < Batch::kPartSamples; ++at) {
      left[at] = apply(kChosen, left[at], right[at]);
    }
  } else if constexpr (kOperation + 1 < kOperationNames.size()) {
    fire<kOperation + 1>(layer, node, sides);
  }
}

}  // namespace

Values Batch::evaluate(const Network& network, std::size_t part, Workspace& workspace,
                       Splitter splitter) const {
  if (network.layers[0].width() != width_ || part >= parts()) {
    throw std::invalid_argument("the batch has another input width, or no such part");
  }
  const AbstractionLayer& widest = network.layers[1];
  workspace.resize(3 * widest.nodes.size() * kPartBlocks);
  auto* before = reinterpret_cast<Lanes*>(workspace.data());
  const std::size_t plane = widest.nodes.size() * kPartVectors;
  Sides sides{before + plane, before + 2 * plane};

  const Sparse input{&starts_[2 * kPartBlocks * part], features_.data(),
                     reinterpret_cast<const Lanes*>(values_.data())};
  splitter(widest, ceil_div(widest.width(), kGroup), [&](int begin, int end) {
    for (int first = begin * kGroup; first < end * kGroup; first += kGroup) {
      feed_group(input, widest, first, sides);
      for (int node = first; node < std::min(first + kGroup, widest.width()); ++node) {
        fire(widest, node, sides);
      }
    }
  });
  for (int index = 2; index < network.depth(); ++index) {
    const AbstractionLayer& layer = network.layers[index];
    std::swap(before, sides[0]);
    splitter(layer, layer.width(), [&](int begin, int end) {
      for (int node = begin; node < end; ++node) {
        feed_from_layer(before, network.layers[index - 1].width(), layer, node, sides);
        fire(layer, node, sides);
      }
    });
  }
  return {reinterpret_cast<float*>(sides[0]),
          std::min(kPartSamples, samples_ - part * kPartSamples), kPartSamples};
}

}  // namespace synapsex::evolution
