// Gradient descent on any graph. The loss is the caller's.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/nn/frozen.hpp"
#include "models/nn/keeper.hpp"

namespace synapsex::nn {

struct LayerParameters {
  std::vector<float> weights;  ///< as in FrozenLayer
  std::vector<float> bias;
  /// Batch norm's. If empty, the first batch sets them so that batch norm changes nothing, which
  /// lets training go on from folded weights.
  std::vector<float> gain;
  std::vector<float> offset;
};

using Parameters = std::vector<LayerParameters>;

Parameters initial_parameters(const Graph& graph, std::uint64_t seed);

class Learner {
 public:
  /// Throws InputError if the graph is wrong or the batch would not fit in memory.
  Learner(const Graph& graph, const Parameters& parameters, int batch, int threads = 1);
  ~Learner();

  [[nodiscard]] int batch() const;
  [[nodiscard]] const Graph& graph() const;

  /// Runs one batch of images with dropout on, sample n taking the mask of pass n. Returns the last
  /// layer's values, as [sample][value].
  std::span<const float> forward(std::span<const std::uint8_t> images, std::uint32_t mask_seed);
  /// Takes one Adam step, given the loss's gradient for the values that `forward` returned.
  void backward(std::span<const float> gradient, float learning_rate, float weight_decay);

  /// A copy of the network as it stands, with batch norm folded in and no ranges yet.
  [[nodiscard]] FrozenNetwork freeze() const;
  /// Adam's running mean of each gradient. After one step it is that step's gradient.
  [[nodiscard]] Parameters mean_gradients() const;
  /// The parameters, Adam's moments and batch norm's statistics.
  void visit_state(const StateVisitor& visitor);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace synapsex::nn
