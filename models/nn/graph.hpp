// The structure of a network, which training, float inference and the compiler share.
#pragma once

#include <vector>

namespace synapsex::nn {

/// One sample's tensor, stored with channels innermost. A sequence has one position for each token.
struct Shape {
  int height = 1;
  int width = 1;
  int channels = 1;

  [[nodiscard]] int positions() const { return height * width; }
  [[nodiscard]] int size() const { return positions() * channels; }
  bool operator==(const Shape&) const = default;
};

/// Padding below and to the right follows from the output's shape.
struct Window {
  int height = 1;
  int width = 1;
  int stride_y = 1;
  int stride_x = 1;
  int pad_top = 0;
  int pad_left = 0;

  bool operator==(const Window&) const = default;
};

enum class LayerKind {
  kInput,        ///< layer 0, and no other
  kDense,        ///< over the channels of each position; weights [out][in]
  kConv,         ///< weights [out][window row][window column][in]
  kDepthwise,    ///< weights [channel][window row][window column]
  kMaxPool,      ///< padding is ignored
  kAveragePool,  ///< padding counts as zeros
  kAdd,          ///< of two inputs
  kAddConstant,  ///< a learned tensor, held in `weights`: the position embedding
  kLayerNorm,    ///< over the channels of each position; gain in `weights`, offset in `bias`
  kAttention,    ///< the input's channels are all queries, then all keys, then all values
  kReshape,      ///< the same values in the same order; never has an activation or dropout
};

enum class Activation { kNone, kRelu, kLeakyRelu, kCombinedStep };

inline constexpr float kLayerNormEpsilon = 1e-5F;

/// Computes its kind, then batch norm, then the activation, then dropout.
struct Layer {
  LayerKind kind = LayerKind::kInput;
  std::vector<int> inputs;  ///< indices of earlier layers
  Shape shape;              ///< of the output
  Window window;
  int heads = 1;
  bool batch_norm = false;
  Activation activation = Activation::kNone;
  float leaky_slope = 0.01F;
  bool dropout = false;  ///< the mask's `layer` is this layer's index

  bool operator==(const Layer&) const = default;
};

/// The last layer gives the logits.
struct Graph {
  std::vector<Layer> layers;
  float dropout = 0;  ///< kept values are divided by 1 - dropout
  /// The input layer's value is (byte - input_zero) * input_scale.
  float input_scale = 1.0F / 255;
  int input_zero = 0;

  bool operator==(const Graph&) const = default;
};

}  // namespace synapsex::nn
