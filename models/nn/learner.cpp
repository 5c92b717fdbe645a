#include "models/nn/learner.hpp"

#include <algorithm>
#include <numeric>

#include "models/base/error.hpp"
#include "models/base/random.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/kernels/network.hpp"

namespace synapsex::nn {
namespace {

/// Inputs to one output, or 0 if the layer's weights do not multiply and sum.
float fan_in(const Graph& graph, int index) {
  const Layer& layer = graph.layers[index];
  if (layer.kind == LayerKind::kLayerNorm || layer.kind == LayerKind::kAddConstant) return 0;
  return double(weight_count(graph, index)) / layer.shape.channels;
}

/// Adam moves every weight by about the rate, so a layer's output moves by the rate times its
/// fan-in. Wide layers diverge unless their rate is scaled down; batch norm does that by itself.
float rate_factor(const Graph& graph, int index) {
  constexpr float kFullRateFanIn = 64;
  if (graph.layers[index].batch_norm) return 1;
  return kFullRateFanIn / std::max(kFullRateFanIn, fan_in(graph, index));
}

/// Half the width of the uniform distribution that a layer's weights start from.
float initial_bound(const Graph& graph, int index) {
  constexpr float kPositionBound = 0.035F;
  const Layer& layer = graph.layers[index];
  if (layer.kind == LayerKind::kAddConstant) return kPositionBound;
  // He's scale keeps the signal alive through plain stacks; transformers do better with less.
  const bool stacked = layer.activation != Activation::kNone &&
                       graph.layers[layer.inputs[0]].kind != LayerKind::kLayerNorm;
  return std::sqrt((stacked ? 6 : 1) / fan_in(graph, index));
}

}  // namespace

Parameters initial_parameters(const Graph& graph, std::uint64_t seed) {
  validate(graph);
  Parameters parameters(graph.layers.size());
  for (int index = 0; index < std::ssize(parameters); ++index) {
    const Layer& layer = graph.layers[index];
    auto& [weights, bias, gain, offset] = parameters[index];
    weights.assign(weight_count(graph, index), 1);
    bias.assign(bias_count(graph, index), 0);
    if (weights.empty() || layer.kind == LayerKind::kLayerNorm) continue;
    Random random(seed, index);
    const float bound = initial_bound(graph, index);
    for (float& weight : weights) weight = random.uniform(-bound, bound);
    if (layer.batch_norm) {
      gain.assign(bias.size(), 1);
      offset.assign(bias.size(), 0);
    }
  }
  return parameters;
}

struct Learner::State {
  struct Normalised {
    std::unique_ptr<BatchNorm> operation;
    Buffer input;
  };

  State(const Graph& graph, int rows, int threads)
      : team(threads),
        batch{team, rows},
        network(graph, rows),
        norms(graph.layers.size()),
        gradients(graph.layers.size()) {}

  /// Opens a layer's gradient for one more of its readers.
  Sink sink(int layer) {
    Buffer& gradient = gradients[layer];
    const bool written = gradient.data() != nullptr;
    if (!written && !spare.empty()) {
      gradient = std::move(spare.back());
      spare.pop_back();
    }
    return {gradient.hold(std::size_t{1} * batch.groups() * network.size(layer)), written};
  }

  void retreat(int index, float rate, float weight_decay) {
    const Graph& graph = network.graph();
    Lanes* gradient = gradients[index].data();
    network.retract(batch, index, gradient);
    const Adam plain(rate, 0, steps);
    if (const Normalised& norm = norms[index]; norm.operation) {
      norm.operation->backward(batch,
                               {{norm.input.data()}, gradient, {{{gradient}}}, plain, plain});
    }
    const Adam scaled(rate * rate_factor(graph, index), fan_in(graph, index) > 0 ? weight_decay : 0,
                      steps);
    Backward step{network.inputs(index), gradient, {}, scaled, plain};
    const std::vector<int>& inputs = graph.layers[index].inputs;
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      if (inputs[at] > 0) step.sinks[at] = sink(inputs[at]);
    }
    network.operation(index).backward(batch, step);
  }

  [[nodiscard]] LayerParameters read(int index, Field field) const {
    LayerParameters layer{std::vector<float>(weight_count(network.graph(), index)),
                          std::vector<float>(bias_count(network.graph(), index))};
    if (layer.weights.empty()) return layer;
    network.operation(index).get_weights(field, layer.weights);
    network.operation(index).get_bias(field, layer.bias);
    if (const auto& norm = norms[index].operation) {
      layer.gain.resize(layer.bias.size());
      layer.offset.resize(layer.bias.size());
      norm->get_weights(field, layer.gain);
      norm->get_bias(field, layer.offset);
    }
    return layer;
  }

  Team team;
  Batch batch;
  Network network;
  std::vector<Normalised> norms;
  Masks masks;
  std::vector<float> outputs;
  std::vector<Buffer> gradients;  ///< held only while needed, so that few buffers stay in cache
  std::vector<Buffer> spare;
  long steps = 0;
};

Learner::Learner(const Graph& graph, const Parameters& parameters, int batch, int threads)
    : state_(std::make_unique<State>(graph, batch, threads)) {
  state_->masks.passes.resize(batch);
  std::iota(state_->masks.passes.begin(), state_->masks.passes.end(), 0);
  for (int index = 0; index < state_->network.layers(); ++index) {
    auto& given = parameters.at(index);
    state_->network.set_parameters(index, given.weights, given.bias);
    if (!graph.layers[index].batch_norm) continue;
    auto& norm = state_->norms[index].operation = make_batch_norm(graph.layers[index]);
    const bool folded = given.gain.empty();
    // The bias only lends its size: the first batch overwrites both.
    norm->set_weights(folded ? given.bias : given.gain);
    norm->set_bias(folded ? given.bias : given.offset);
    if (folded) norm->start_as_identity();
  }
}

Learner::~Learner() = default;

int Learner::batch() const { return state_->batch.rows; }

const Graph& Learner::graph() const { return state_->network.graph(); }

std::span<const float> Learner::forward(std::span<const std::uint8_t> images,
                                        std::uint32_t mask_seed) {
  Network& network = state_->network;
  const Batch& rows = state_->batch;
  if (count_images(graph(), images) != batch()) throw InputError("a batch is {} images", batch());
  state_->masks.seed = mask_seed;
  network.load(rows, images);
  network.drop(rows, 0, state_->masks);
  for (int index = 1; index < network.layers(); ++index) {
    auto& [norm, input] = state_->norms[index];
    network.compute(rows, index, norm ? input : network.value(index));
    if (norm) norm->forward(rows, {input.data()}, network.value(index).hold(input.size()));
    network.activate(rows, index);
    network.drop(rows, index, state_->masks);
  }
  state_->outputs.clear();
  network.read_outputs(rows, state_->outputs);
  return state_->outputs;
}

void Learner::backward(std::span<const float> gradient, float learning_rate, float weight_decay) {
  State& state = *state_;
  ++state.steps;
  const int last = state.network.layers() - 1;
  const std::ptrdiff_t size = state.network.size(last);
  Lanes* seed = state.sink(last).data;
  for (int row = 0; row < state.batch.groups() * kLanes; ++row) {
    for (int at = 0; at < size; ++at) {
      seed[row / kLanes * size + at][row % kLanes] = row < batch() ? gradient[row * size + at] : 0;
    }
  }
  for (int index = last; index > 0; --index) {
    if (state.gradients[index].data() == nullptr) continue;  // nothing reads this layer
    state.retreat(index, learning_rate, weight_decay);
    state.spare.push_back(std::exchange(state.gradients[index], {}));
  }
}

FrozenNetwork Learner::freeze() const {
  FrozenNetwork frozen{graph()};
  for (int index = 0; index < state_->network.layers(); ++index) {
    LayerParameters layer = state_->read(index, &Parameter::value);
    if (const auto& norm = state_->norms[index].operation) {
      norm->fold_into(layer.weights, layer.bias);
    }
    frozen.graph.layers[index].batch_norm = false;
    frozen.layers.push_back({std::move(layer.weights), std::move(layer.bias)});
  }
  return frozen;
}

Parameters Learner::mean_gradients() const {
  const float unbias = 1 / (1 - std::pow(Adam::kMeanDecay, std::max(state_->steps, 1L)));
  Parameters means;
  for (int index = 0; index < state_->network.layers(); ++index) {
    LayerParameters& layer = means.emplace_back(state_->read(index, &Parameter::mean));
    for (auto* values : {&layer.weights, &layer.bias, &layer.gain, &layer.offset}) {
      for (float& value : *values) value *= unbias;
    }
  }
  return means;
}

void Learner::visit_state(const StateVisitor& visitor) {
  visitor(state_->steps);
  for (int index = 1; index < state_->network.layers(); ++index) {
    state_->network.operation(index).visit_state(visitor);
    if (const auto& norm = state_->norms[index].operation) norm->visit_state(visitor);
  }
}

}  // namespace synapsex::nn
