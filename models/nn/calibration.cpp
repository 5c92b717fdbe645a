#include "models/nn/calibration.hpp"

#include <algorithm>

#include "models/base/error.hpp"
#include "models/base/random.hpp"
#include "models/nn/kernels/network.hpp"
#include "models/nn/learner.hpp"

namespace synapsex::nn {
namespace {

constexpr int kRows = 2 * kLanes;

/// The largest of the samples' extremes, unless the top hundredth stand far beyond the rest.
float robust_maximum(std::vector<float> extremes) {
  constexpr std::size_t kFewestToJudge = 8;
  constexpr float kHeadroom = 1.25F;
  std::ranges::stable_sort(extremes, std::greater());  // unlike sort, safe with a NaN
  const std::size_t suspects = extremes.size() < kFewestToJudge ? 0 : 1 + extremes.size() / 100;
  const float usual = extremes[suspects];
  return usual > 0 ? std::min(extremes[0], usual * kHeadroom) : extremes[0];
}

/// Each sample's lowest and highest value in one tensor.
class Extremes {
 public:
  void watch(const Batch& batch, const Lanes* tensor, int size) {
    for (int group = 0; group < batch.groups(); ++group, tensor += size) {
      Lanes low = tensor[0];
      Lanes high = tensor[0];
      for (int at = 1; at < size; ++at) {
        low = min(low, tensor[at]);
        high = max(high, tensor[at]);
      }
      for (int lane = 0; lane < std::min(kLanes, batch.rows - group * kLanes); ++lane) {
        negated_lows_.push_back(-low[lane]);
        highs_.push_back(high[lane]);
      }
    }
  }

  [[nodiscard]] Range range() const {
    if (highs_.empty()) return {};
    return {-robust_maximum(negated_lows_), robust_maximum(highs_)};
  }

 private:
  std::vector<float> negated_lows_;
  std::vector<float> highs_;
};

}  // namespace

void calibrate(FrozenNetwork& frozen, std::span<const std::uint8_t> images, int threads) {
  Team team(threads);
  Network network(frozen, kRows);
  const int count = count_images(frozen.graph, images);
  if (count == 0) throw InputError("calibration needs at least one image");
  std::vector<Extremes> outputs(network.layers());
  std::vector<Extremes> scores(network.layers());
  const std::size_t size = network.size(0);
  for (int first = 0; first < count; first += kRows) {
    Batch batch{team, std::min(kRows, count - first)};
    Masks masks;
    for (int row = 0; row < batch.rows; ++row) masks.passes.push_back(first + row);
    network.load(batch, images.subspan(first * size, batch.rows * size));
    network.drop(batch, 0, masks);
    for (int layer = 1; layer < network.layers(); ++layer) {
      batch.watch_scores = [&](const Lanes* tensor, int values) {
        scores[layer].watch(batch, tensor, values);
      };
      network.compute(batch, layer, network.value(layer));
      network.activate(batch, layer);
      outputs[layer].watch(batch, network.value(layer).data(), network.size(layer));
      network.drop(batch, layer, masks);
    }
  }
  const Graph& graph = frozen.graph;
  frozen.layers[0].output = {-graph.input_zero * graph.input_scale,
                             (255 - graph.input_zero) * graph.input_scale};
  for (int layer = 1; layer < network.layers(); ++layer) {
    frozen.layers[layer].output = outputs[layer].range();
    frozen.layers[layer].scores = scores[layer].range();
  }
}

FrozenNetwork untrained_network(const Graph& graph, std::uint64_t seed) {
  FrozenNetwork frozen{graph};
  for (Layer& layer : frozen.graph.layers) layer.batch_norm = false;
  for (LayerParameters& layer : initial_parameters(graph, seed)) {
    frozen.layers.push_back({std::move(layer.weights), std::move(layer.bias)});
  }
  std::vector<std::uint8_t> images(std::size_t{kLanes} * graph.layers[0].shape.size());
  Random random(seed);
  for (std::uint8_t& byte : images) byte = random.below(256);
  calibrate(frozen, images);
  return frozen;
}

}  // namespace synapsex::nn
