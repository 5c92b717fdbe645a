// Builds a graph layer by layer, and answers questions about one.
#pragma once

#include <cstdint>

#include "models/nn/graph.hpp"

namespace synapsex::nn {

/// A window with its padding on all four sides.
struct Sliding {
  Window window;
  int pad_bottom = 0;
  int pad_right = 0;

  static Sliding square(int size, int stride = 1, int padding = 0) {
    return {{size, size, stride, stride, padding, padding}, padding, padding};
  }
  /// Gives ceil(input / stride) outputs each way; any odd padding goes below and to the right.
  static Sliding same(Shape input, int height, int width, int stride = 1);
};

/// What a layer does after its own operation.
struct Finish {
  Activation activation = Activation::kNone;
  bool dropout = false;
  bool batch_norm = false;
};

/// Each call appends one layer, fed by layer `from`, and returns its index. The input is layer 0.
/// A layer that does not fit its input is an InputError.
class GraphBuilder {
 public:
  explicit GraphBuilder(Shape input, float dropout = 0);

  int dense(int from, int channels, Finish finish = {});
  int conv(int from, int channels, Sliding sliding, Finish finish = {});
  int depthwise(int from, Sliding sliding, Finish finish = {});
  int max_pool(int from, Sliding sliding, Finish finish = {});
  int average_pool(int from, Sliding sliding, Finish finish = {});
  int global_average_pool(int from, Finish finish = {});
  int add(int first, int second, Finish finish = {});
  int add_constant(int from, Finish finish = {});
  /// Only dense layers may read its output.
  int layer_norm(int from);
  int attention(int from, int heads, Finish finish = {});
  /// Appends nothing, and returns `from`, if it has that shape already.
  int reshape(int from, Shape shape);
  int flatten(int from) { return reshape(from, {1, 1, shape(from).size()}); }
  /// A pre-norm transformer layer. `heads` is lowered until it divides the width.
  int encoder(int from, int heads, int hidden);

  [[nodiscard]] Shape shape(int layer) const { return graph_.layers.at(layer).shape; }
  [[nodiscard]] int last() const { return static_cast<int>(graph_.layers.size()) - 1; }
  [[nodiscard]] const Graph& graph() const { return graph_; }

 private:
  int append(Layer layer, Finish finish);
  int slide(LayerKind kind, int from, int channels, Sliding sliding, Finish finish);

  Graph graph_;
};

/// Limits, far above what fits the SoC, that keep every size within an int.
inline constexpr int kMaxLayers = 1024;
inline constexpr std::int64_t kMaxTensorValues = 1 << 24;
inline constexpr std::int64_t kMaxParameters = 1 << 28;

/// Throws InputError unless every layer agrees with its inputs and is within the limits.
void validate(const Graph& graph);

/// The sizes of a frozen layer's `weights` and `bias`.
std::int64_t weight_count(const Graph& graph, int layer);
std::int64_t bias_count(const Graph& graph, int layer);
std::int64_t parameter_count(const Graph& graph);
/// Multiply-accumulates for one sample and one pass, padding taps included.
std::int64_t mac_count(const Graph& graph, int layer);
std::int64_t mac_count(const Graph& graph);

}  // namespace synapsex::nn
