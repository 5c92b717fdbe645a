#include "sw/evolution/batch.hpp"

namespace synapsex::evolution {

Batch::Batch(const Input& input, std::span<const float> observations, std::size_t observation_size)
    : width_(input.width()), samples_(observations.size() / observation_size) {
  std::vector<Block> dense(width_);
  std::vector<std::uint8_t> is_listed(width_);
  std::array<std::vector<int>, 2> listed;
  std::vector<Feature> features;
  for (std::size_t first = 0; first < parts() * kPartSamples; first += kBlockSamples) {
    for (std::size_t sample = first; sample < std::min(first + kBlockSamples, samples_); ++sample) {
      features.clear();
      input.convert(observations.subspan(sample * observation_size, observation_size), features);
      for (const auto [index, value] : features) {
        dense.at(index).values[sample - first] = tame(value);
        if (value == 0 || is_listed[index] != 0) continue;
        is_listed[index] = 1;
        listed[index % 2].push_back(index);
      }
    }
    for (std::vector<int>& side : listed) {
      std::ranges::sort(side);
      for (const int index : side) {
        features_.push_back(index);
        values_.push_back(dense[index]);
        dense[index] = {};
        is_listed[index] = 0;
      }
      starts_.push_back(features_.size());
      side.clear();
    }
  }
}

std::uint64_t Batch::work(const Network& network, std::size_t part) const {
  const AbstractionLayer& first = network.layers[1];
  const std::uint64_t features =
      starts_.at(2 * kPartBlocks * (part + 1)) - starts_[2 * kPartBlocks * part];
  return features * kBlockSamples * first.nodes.size() +
         (network.axiom_count() - first.axioms.size()) * kPartSamples;
}

}  // namespace synapsex::evolution
