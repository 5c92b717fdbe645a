#include "models/nn/loss.hpp"

#include <algorithm>
#include <cmath>

namespace synapsex::nn {

double softmax(std::span<const float> logits, std::span<float> probabilities) {
  const float largest = std::ranges::max(logits);
  double total = 0;
  for (std::size_t at = 0; at < logits.size(); ++at) {
    total += probabilities[at] = std::exp(logits[at] - largest);
  }
  for (float& probability : probabilities) probability /= total;
  return largest + std::log(total);
}

double cross_entropy(std::span<const float> logits, int label, std::span<float> gradient) {
  const double loss = softmax(logits, gradient) - logits[label];
  gradient[label] -= 1;
  return loss;
}

}  // namespace synapsex::nn
