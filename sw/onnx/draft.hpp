// The network that an import builds. ONNX has a node for each operation and any layout; we have
// fused layers with channels innermost. So a tensor here is a view of a layer's output, which
// Reshape and Transpose change at no cost, and element-wise operations fold into that layer.
#pragma once

#include <optional>

#include "models/base/error.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/frozen.hpp"
#include "sw/onnx/tensor.hpp"

namespace synapsex::onnx {

/// An integer q stands for (q - zero) * scale.
struct Grid {
  float scale = 1;
  float zero = 0;

  bool operator==(const Grid&) const = default;
};

/// One of the graph's tensors, for one sample.
struct Value {
  static constexpr int kConstant = -1;

  ElementType type = ElementType::kFloat;
  Dims dims;
  int layer = kConstant;

  std::vector<float> values;  ///< a constant's
  std::vector<float> steps;   ///< each element's scale, if the constant was dequantised

  Indices order;             ///< where each element is in the layer's output
  bool exclusive = true;     ///< nothing else reads the layer, so it may still be changed
  std::optional<Grid> grid;  ///< the tensor holds integers, and the layer what they stand for
  bool softmax = false;      ///< the layer holds the logits

  [[nodiscard]] bool is_constant() const { return layer == kConstant; }
};

/// A layer needs its input in another order, and the NPU does not move data.
class LayoutError : public InputError {
 public:
  using InputError::InputError;
};

class Draft {
 public:
  struct Layer {
    nn::FrozenLayer frozen;
    nn::Activation activation = nn::Activation::kNone;
    float leaky_slope = 0;
    bool quantised = false;  ///< the model gave its range
    std::string node;        ///< that made it
  };

  /// Layer 0 starts as the plain bytes.
  explicit Draft(nn::Shape input);

  /// Names the source of the layers that follow.
  void begin_node(std::string node) { node_ = std::move(node); }
  [[nodiscard]] nn::GraphBuilder& builder() { return builder_; }
  [[nodiscard]] const std::vector<Layer>& layers() const { return layers_; }
  /// Takes in the layer that the builder has just made, with its weights and biases all zero.
  nn::FrozenLayer& adopt();
  /// A layer of this shape that holds `value`, whose elements are then in channel-by-channel order.
  int as_image(const Value& value, nn::Shape shape);

  /// x * gain + offset, with one gain and offset for each element of the value.
  Value affine(Value value, const std::vector<float>& gains, const std::vector<float>& offsets);
  /// A slope of 0 is ReLU.
  Value activate(Value value, float slope);
  Value add(Value first, Value second);
  /// Rounds and clips to 256 levels over the range.
  Value quantise(Value value, nn::Range range);
  /// A new layer with the same values.
  Value copy(Value value);

  /// Whether the value is the input itself, and nothing else reads that.
  [[nodiscard]] bool is_sole_input(const Value& value) const;
  void set_input(Grid grid) { input_ = grid; }
  /// The range of a layer whose format is settled.
  [[nodiscard]] std::optional<nn::Range> settled_range(int layer) const;

  /// Moves the weights out.
  nn::FrozenNetwork finish();

 private:
  [[nodiscard]] const nn::Layer& structure(int layer) const {
    return builder_.graph().layers[layer];
  }
  /// Whether the layer can still take an activation.
  [[nodiscard]] bool is_open(const Value& value) const;
  bool fold_into_input(const Value& value, float gain, float offset);

  nn::GraphBuilder builder_;
  std::vector<Layer> layers_;
  Grid input_;
  std::string node_ = "the input";
  std::int64_t weights_ = 0;
};

}  // namespace synapsex::onnx
