#pragma once

#include <span>

namespace synapsex::nn {

/// Writes the probabilities, and returns the logarithm of the sum of the logits' exponentials.
double softmax(std::span<const float> logits, std::span<float> probabilities);

/// Returns one sample's loss, and writes its gradient for the logits.
double cross_entropy(std::span<const float> logits, int label, std::span<float> gradient);

}  // namespace synapsex::nn
