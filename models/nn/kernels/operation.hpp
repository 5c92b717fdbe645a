// What a layer kind implements. docs/training.md has the recipe for adding one.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "models/nn/graph.hpp"
#include "models/nn/keeper.hpp"
#include "models/nn/kernels/adam.hpp"
#include "models/nn/team.hpp"

namespace synapsex::nn {

/// The samples in flight. Lanes past `rows` hold finite values, and gradients of zero.
struct Batch {
  Team& team;
  int rows;
  /// If set, attention shows it the scores: their tensor, and its size for one group.
  std::function<void(const Lanes*, int)> watch_scores;

  [[nodiscard]] int groups() const { return ceil_div(rows, kLanes); }
};

using Inputs = std::array<const Lanes*, 2>;

/// Where the gradient of one input goes.
struct Sink {
  Lanes* data = nullptr;
  bool add = false;  ///< another reader of that input has written its share already

  EIGEN_ALWAYS_INLINE void put(std::size_t at, Lanes value) const {
    data[at] = add ? data[at] + value : value;
  }
};

struct Backward {
  Inputs inputs;
  const Lanes* gradient;  ///< of the operation's output
  /// Null where no gradient is wanted. Both may be the same tensor: write the first one first.
  std::array<Sink, 2> sinks;
  Adam weight_rule;
  Adam bias_rule;
};

using Field = Buffer Parameter::*;

class Operation {
 public:
  virtual ~Operation() = default;

  virtual void forward(const Batch& batch, Inputs inputs, Lanes* output) = 0;
  /// Follows `forward` on the same batch. Passes the gradient on, then updates the parameters.
  virtual void backward(const Batch& batch, const Backward& step) = 0;

  /// Both in FrozenLayer's order.
  virtual void set_weights(std::span<const float> weights) { assign(weights_, weights); }
  virtual void get_weights(Field field, std::span<float> weights) const {
    extract(weights_.*field, weights);
  }
  void set_bias(std::span<const float> bias) { assign(bias_, bias); }
  void get_bias(Field field, std::span<float> bias) const { extract(bias_.*field, bias); }
  /// All that one step of training leaves for the next.
  virtual void visit_state(const StateVisitor& visitor);

 protected:
  Parameter weights_;
  Parameter bias_;

 private:
  static void assign(Parameter& parameter, std::span<const float> values);
  static void extract(const Buffer& buffer, std::span<float> values);
};

/// Normalises each channel over the batch. Its weights are the gains, and its bias the offsets.
/// `backward` may write over its own gradient.
class BatchNorm : public Operation {
 public:
  /// Makes the next batch set the gains and offsets, such that the layer changes nothing.
  virtual void start_as_identity() = 0;
  /// Moves the running statistics, gains and offsets into the layer before.
  virtual void fold_into(std::span<float> weights, std::span<float> bias) const = 0;
};

/// The input position under each tap of each output position's window, or -1 for padding.
std::vector<int> window_sources(Shape input, const Layer& layer);

std::unique_ptr<Operation> make_linear(Shape input, const Layer& layer);
std::unique_ptr<Operation> make_window_sum(Shape input, const Layer& layer);
std::unique_ptr<Operation> make_max_pool(Shape input, const Layer& layer);
std::unique_ptr<Operation> make_sum(const Layer& layer);
std::unique_ptr<Operation> make_layer_norm(const Layer& layer);
std::unique_ptr<Operation> make_attention(const Layer& layer);
std::unique_ptr<BatchNorm> make_batch_norm(const Layer& layer);

}  // namespace synapsex::nn
