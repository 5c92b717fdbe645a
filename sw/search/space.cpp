#include "sw/search/space.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace synapsex::search {
namespace {

using Keyword = isa::LayerKeyword;

bool is_transformer(const nn::LayerSpecification& layer) {
  return layer.keyword == Keyword::kTransformer;
}

/// The first run of transformer layers.
std::span<nn::LayerSpecification> encoder_stack(std::span<nn::LayerSpecification> layers) {
  const auto first = std::ranges::find_if(layers, is_transformer);
  return {first, std::find_if_not(first, layers.end(), is_transformer)};
}

}  // namespace

Space::Space(nn::Specification start, bool keep_learning_rate) : start_(std::move(start)) {
  if (start_.layers.empty()) start_.layers = nn::standard_network("ann0", 0, start_.input).layers;
  std::vector<float> rates{0.0001F, 0.00025F, 0.0005F, 0.001F, 0.002F, 0.004F, 0.008F, 0.016F};
  std::vector<float> depths;
  std::vector<float> heads;
  std::vector<float> widths;
  if (keep_learning_rate) rates.clear();
  const auto stack = encoder_stack(start_.layers);
  if (stack.empty()) {
    widths = {0.25F, 0.5F, 1, 2, 4};
  } else {
    depths = {1, 2, 3, 4};
    for (const int count : {1, 2, 4, 8}) {
      if (stack.front().size % count == 0) heads.push_back(count);
    }
  }
  offer(kDropout, start_.hyper.dropout, {0.05F, 0.1F, 0.2F, 0.3F, 0.4F, 0.5F});
  offer(kLearningRate, start_.hyper.learning_rate, rates);
  offer(kDepth, stack.size(), depths);
  offer(kHeads, start_.heads, heads);
  offer(kWidth, 1, widths);
}

void Space::offer(Gene gene, float current, std::vector<float> choices) {
  auto place = std::ranges::lower_bound(choices, current);
  if (place == choices.end() || *place != current) place = choices.insert(place, current);
  origin_[gene] = place - choices.begin();
  choices_[gene] = std::move(choices);
}

Space::Genome Space::draw(Random& random) const {
  Genome genome;
  for (int gene = 0; gene < kGenes; ++gene) genome[gene] = random.below(choices_[gene].size());
  return genome;
}

void Space::nudge(Genome& genome, Random& random) const {
  for (;;) {
    const int gene = random.below(kGenes);
    const int choice = genome[gene] + random.pick(std::array{-2, -1, -1, -1, 1, 1, 1, 2});
    if (choice < 0 || choice >= std::ssize(choices_[gene])) continue;
    genome[gene] = choice;
    return;
  }
}

nn::Specification Space::express(const Genome& genome) const {
  const auto value = [&](Gene gene) { return choices_[gene].at(genome[gene]); };
  nn::Specification specification = start_;
  specification.hyper.dropout = value(kDropout);
  specification.hyper.learning_rate = value(kLearningRate);
  specification.heads = value(kHeads);
  auto& layers = specification.layers;
  if (const auto stack = encoder_stack(layers); !stack.empty()) {
    std::vector resized(stack.begin(), stack.end());
    resized.resize(value(kDepth), stack.back());
    const auto first = layers.begin() + (stack.data() - layers.data());
    layers.insert(layers.erase(first, first + std::ssize(stack)), resized.begin(), resized.end());
  }
  for (nn::LayerSpecification& layer : layers) {
    if (layer.keyword == Keyword::kPool || layer.keyword == Keyword::kPatch) continue;
    layer.size = std::ceil(layer.size * value(kWidth));
  }
  return specification;
}

}  // namespace synapsex::search
