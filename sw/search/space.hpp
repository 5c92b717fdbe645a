// The networks that tuning may try: variations of one starting specification.
#pragma once

#include <array>
#include <vector>

#include "models/base/random.hpp"
#include "models/nn/specification.hpp"

namespace synapsex::search {

class Space {
 public:
  enum Gene { kDropout, kLearningRate, kDepth, kHeads, kWidth, kGenes };
  /// For each gene, an index into its choices.
  using Genome = std::array<int, kGenes>;

  Space(nn::Specification start, bool keep_learning_rate);

  [[nodiscard]] Genome start() const { return origin_; }
  [[nodiscard]] Genome draw(Random& random) const;
  /// Moves one gene to a nearby choice.
  void nudge(Genome& genome, Random& random) const;
  [[nodiscard]] nn::Specification express(const Genome& genome) const;

 private:
  void offer(Gene gene, float current, std::vector<float> choices);

  nn::Specification start_;
  std::array<std::vector<float>, kGenes> choices_;  ///< ascending
  Genome origin_{};
};

}  // namespace synapsex::search
