#pragma once

#include <vector>

#include "models/nn/graph.hpp"

namespace synapsex::nn {

/// The values that calibration saw, with dropout on, less any rare outliers.
struct Range {
  float low = 0;
  float high = 0;
};

struct FrozenLayer {
  std::vector<float> weights;  ///< laid out as LayerKind says
  std::vector<float> bias;     ///< one for each output channel, where the kind has weights
  Range output;                ///< after the activation, before this layer's own dropout
  Range scores;                ///< attention only: q.k / sqrt(head width), before the softmax
  /// Each output channel's step, if the weights were int8 before they came here; else empty.
  std::vector<float> weight_scales;
};

/// A network ready for inference: batch norm is folded in and the ranges are measured.
struct FrozenNetwork {
  Graph graph;
  std::vector<FrozenLayer> layers;
};

}  // namespace synapsex::nn
