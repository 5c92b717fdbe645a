#include "models/nn/inference.hpp"

#include <algorithm>

#include "models/base/error.hpp"
#include "models/nn/kernels/network.hpp"
#include "models/nn/loss.hpp"

namespace synapsex::nn {
namespace {

/// Rows run together: enough to fill a tile, and few enough to stay in cache.
constexpr int kRows = 2 * kLanes;

Prediction summarise(std::span<const float> logits, int classes) {
  const int passes = std::ssize(logits) / classes;
  std::vector<float> probabilities(logits.size());
  for (std::size_t first = 0; first < logits.size(); first += classes) {
    softmax(logits.subspan(first, classes), std::span(probabilities).subspan(first, classes));
  }
  Prediction prediction;
  std::pair<float, double> best;
  for (int label = 0; label < classes; ++label) {
    double total = 0;
    double squares = 0;
    double logit_total = 0;
    for (std::size_t at = label; at < logits.size(); at += classes) {
      total += probabilities[at];
      squares += double{probabilities[at]} * probabilities[at];
      logit_total += logits[at];
    }
    const double mean = total / passes;
    prediction.mean.push_back(mean);
    prediction.variance.push_back(std::max(0.0, squares / passes - mean * mean));
    if (const std::pair<float, double> rank(mean, logit_total); label == 0 || rank > best) {
      best = rank;
      prediction.label = label;
    }
  }
  return prediction;
}

}  // namespace

struct FloatNetwork::State {
  State(const FrozenNetwork& frozen, int threads) : team(threads), network(frozen, kRows) {
    while (fork < network.layers() && !network.drops(fork)) ++fork;
    if (fork == network.layers()) return;
    for (int layer = 0; layer <= fork; ++layer) {
      const auto reads = [layer](const Layer& later) {
        return std::ranges::count(later.inputs, layer) > 0;
      };
      const auto later = std::span(frozen.graph.layers).subspan(fork + 1);
      if (layer == fork || std::ranges::any_of(later, reads)) shared.emplace_back(layer, Buffer());
    }
  }

  [[nodiscard]] int passes(Sampling sampling) const {
    if (sampling.dropout && sampling.passes < 1) throw InputError("there must be a pass or more");
    return sampling.dropout ? sampling.passes : 1;
  }

  /// Copies each row's image into its lane of a tensor that all the passes share.
  void spread(const Batch& batch, int layer, const Buffer& source, std::span<const int> images) {
    const std::ptrdiff_t size = network.size(layer);
    Lanes* out = network.value(layer).hold(batch.groups() * size);
    batch.team.each(batch.groups(), [&](int group) {
      std::ptrdiff_t offsets[kLanes];
      for (int lane = 0; lane < kLanes; ++lane) {
        const int image = images[std::min(group * kLanes + lane, batch.rows - 1)];
        offsets[lane] = image / kLanes * size * kLanes + image % kLanes;
      }
      for (std::ptrdiff_t at = 0; at < size; ++at) {
        const float* values = source.data()[at].floats();
        for (int lane = 0; lane < kLanes; ++lane) {
          out[group * size + at][lane] = values[offsets[lane]];
        }
      }
    });
  }

  /// Appends the outputs for up to kRows images.
  void run(std::span<const std::uint8_t> images, Sampling sampling, std::vector<float>& outputs) {
    const Batch once{team, count_images(network.graph(), images)};
    const bool forks = sampling.dropout && fork < network.layers();
    network.load(once, images);
    for (int layer = 1; layer < (forks ? fork + 1 : network.layers()); ++layer) {
      network.compute(once, layer, network.value(layer));
      network.activate(once, layer);
    }
    if (!forks && passes(sampling) == 1) return network.read_outputs(once, outputs);
    if (!forks) return repeat_outputs(once, passes(sampling), outputs);

    for (auto& [layer, buffer] : shared) std::swap(buffer, network.value(layer));
    const long rows = long{once.rows} * passes(sampling);
    for (long first = 0; first < rows; first += kRows) {
      const Batch batch{team, int(std::min<long>(kRows, rows - first))};
      Masks masks{sampling.seed};
      std::vector<int> owners;
      for (long row = first; row < first + batch.rows; ++row) {
        owners.push_back(row / sampling.passes);
        masks.passes.push_back(row % sampling.passes);
      }
      for (const auto& [layer, buffer] : shared) spread(batch, layer, buffer, owners);
      network.drop(batch, fork, masks);
      for (int layer = fork + 1; layer < network.layers(); ++layer) {
        network.compute(batch, layer, network.value(layer));
        network.activate(batch, layer);
        network.drop(batch, layer, masks);
      }
      network.read_outputs(batch, outputs);
    }
  }

  /// Without a dropout layer, every pass is the same.
  void repeat_outputs(const Batch& batch, int times, std::vector<float>& outputs) const {
    std::vector<float> single;
    network.read_outputs(batch, single);
    const int size = network.size(network.layers() - 1);
    for (auto row = single.begin(); row != single.end(); row += size) {
      for (int pass = 0; pass < times; ++pass) outputs.insert(outputs.end(), row, row + size);
    }
  }

  template <typename Visit>
  void each_batch(std::span<const std::uint8_t> images, const Visit& visit) {
    count_images(network.graph(), images);
    const std::size_t bytes = std::size_t{kRows} * network.size(0);
    for (std::size_t first = 0; first < images.size(); first += bytes) {
      visit(images.subspan(first, std::min(bytes, images.size() - first)));
    }
  }

  Team team;
  Network network;
  int fork = 0;  ///< the first layer with dropout; up to it, all passes are the same
  std::vector<std::pair<int, Buffer>> shared;  ///< the layers up to there that later ones read
};

FloatNetwork::FloatNetwork(const FrozenNetwork& network, int threads)
    : state_(std::make_unique<State>(network, threads)) {}
FloatNetwork::FloatNetwork(FloatNetwork&&) noexcept = default;
FloatNetwork& FloatNetwork::operator=(FloatNetwork&&) noexcept = default;
FloatNetwork::~FloatNetwork() = default;

std::vector<float> FloatNetwork::outputs(std::span<const std::uint8_t> images, Sampling sampling) {
  std::vector<float> values;
  state_->each_batch(images, [&](auto batch) { state_->run(batch, sampling, values); });
  return values;
}

std::vector<Prediction> FloatNetwork::predict(std::span<const std::uint8_t> images,
                                              Sampling sampling) {
  const int classes = state_->network.size(state_->network.layers() - 1);
  const std::size_t size = std::size_t{1} * classes * state_->passes(sampling);
  std::vector<Prediction> predictions;
  state_->each_batch(images, [&](auto batch) {
    const std::vector<float> logits = outputs(batch, sampling);
    for (std::size_t first = 0; first < logits.size(); first += size) {
      predictions.push_back(summarise(std::span(logits).subspan(first, size), classes));
    }
  });
  return predictions;
}

}  // namespace synapsex::nn
