// A graph's operations and their outputs: what training, inference and calibration all run.
#pragma once

#include <cstdint>

#include "models/nn/frozen.hpp"
#include "models/nn/kernels/operation.hpp"

namespace synapsex::nn {

/// Which dropout masks a batch gets.
struct Masks {
  std::uint32_t seed = 0;
  std::vector<int> passes;  ///< one for each row
};

class Network {
 public:
  /// Throws InputError if the graph is wrong, or `rows` samples at once would not fit in memory.
  Network(const Graph& graph, int rows);
  Network(const FrozenNetwork& frozen, int rows);

  void set_parameters(int layer, std::span<const float> weights, std::span<const float> bias);

  /// Sets the input layer to one image for each row.
  void load(const Batch& batch, std::span<const std::uint8_t> images);
  /// Runs the layer's own operation, into `output`.
  void compute(const Batch& batch, int layer, Buffer& output);
  void activate(const Batch& batch, int layer);
  void drop(const Batch& batch, int layer, const Masks& masks);
  /// Takes a gradient back through the layer's dropout and activation, in place.
  void retract(const Batch& batch, int layer, Lanes* gradient) const;
  /// Appends the last layer's values, row by row.
  void read_outputs(const Batch& batch, std::vector<float>& outputs) const;

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] int layers() const { return static_cast<int>(graph_.layers.size()); }
  [[nodiscard]] int size(int layer) const { return graph_.layers[layer].shape.size(); }
  [[nodiscard]] bool drops(int layer) const {
    return graph_.layers[layer].dropout && graph_.dropout > 0;
  }
  [[nodiscard]] Inputs inputs(int layer) const;
  [[nodiscard]] Operation& operation(int layer) const { return *operations_[layer]; }
  Buffer& value(int layer) { return values_[layer]; }

 private:
  Graph graph_;
  std::vector<std::unique_ptr<Operation>> operations_;
  std::vector<Buffer> values_;
};

/// How many inputs `images` holds. Throws InputError unless that is a whole number.
int count_images(const Graph& graph, std::span<const std::uint8_t> images);

}  // namespace synapsex::nn
