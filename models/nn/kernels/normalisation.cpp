// Layer norm and batch norm. In both, the weights are the gains and the bias holds the offsets.
#include <algorithm>
#include <cmath>

#include "models/nn/kernels/operation.hpp"

namespace synapsex::nn {
namespace {

/// Two sums for each channel, over every column. The columns are cut into fixed blocks, so that
/// the rounding does not depend on the number of threads.
class ChannelSums {
 public:
  /// `visit(column, first, second)` adds one column to the two arrays of channels.
  template <typename Visit>
  void compute(const Batch& batch, Shape shape, const Visit& visit) {
    const long columns = batch.groups() * shape.positions();
    const int blocks = std::clamp<long>(columns / 8, 1, kMaxBlocks);
    const int channels = shape.channels;
    Lanes* partial = partial_.hold(std::size_t{2} * blocks * channels);
    batch.team.each(blocks, [&](int block) {
      Lanes* sums = partial + 2L * block * channels;
      std::fill_n(sums, 2 * channels, 0.0F);
      for (int column = block * columns / blocks; column < (block + 1) * columns / blocks;
           ++column) {
        visit(column, sums, sums + channels);
      }
    });
    first.hold(ceil_div(channels, kLanes));
    second.hold(ceil_div(channels, kLanes));
    for (int at = 0; at < 2 * channels; ++at) {
      Lanes total = 0.0F;
      for (long block = 0; block < blocks; ++block) total += partial[2 * block * channels + at];
      (at < channels ? first.floats()[at] : second.floats()[at - channels]) = sum(total);
    }
  }

  Buffer first;  ///< of floats
  Buffer second;

 private:
  static constexpr long kMaxBlocks = 8;
  Buffer partial_;
};

class LayerNorm final : public Operation {
 public:
  explicit LayerNorm(const Layer& layer) : shape_(layer.shape) {}

  void forward(const Batch& batch, Inputs inputs, Lanes* output) override {
    const int columns = batch.groups() * shape_.positions();
    Lanes* means = means_.hold(columns);
    Lanes* scales = scales_.hold(columns);
    batch.team.each(columns, [&](int column) {
      const int channels = shape_.channels;
      const float* gain = weights_.value.floats();
      const float* offset = bias_.value.floats();
      const Lanes* in = inputs[0] + std::ptrdiff_t{column} * channels;
      Lanes* out = output + std::ptrdiff_t{column} * channels;
      Lanes total = 0.0F;
      for (int at = 0; at < channels; ++at) total += in[at];
      const Lanes mean = total * (1.0F / channels);
      Lanes squares = 0.0F;
      for (int at = 0; at < channels; ++at) squares += (in[at] - mean) * (in[at] - mean);
      const Lanes scale = rsqrt(squares * (1.0F / channels) + kLayerNormEpsilon);
      for (int at = 0; at < channels; ++at) {
        out[at] = (in[at] - mean) * scale * gain[at] + offset[at];
      }
      means[column] = mean;
      scales[column] = scale;
    });
  }

  void backward(const Batch& batch, const Backward& step) override {
    sums_.compute(batch, shape_, [&](int column, Lanes* gain_sums, Lanes* offset_sums) {
      const int channels = shape_.channels;
      const std::ptrdiff_t first = std::ptrdiff_t{column} * channels;
      const float* gain = weights_.value.floats();
      const Lanes* in = step.inputs[0] + first;
      const Lanes* gradient = step.gradient + first;
      const Lanes mean = means_.data()[column];
      const Lanes scale = scales_.data()[column];
      Lanes plain = 0.0F;
      Lanes weighted = 0.0F;
      for (int at = 0; at < channels; ++at) {
        const Lanes slope = gradient[at];
        const Lanes product = slope * (in[at] - mean) * scale;
        gain_sums[at] += product;
        offset_sums[at] += slope;
        plain += slope * gain[at];
        weighted += product * gain[at];
      }
      plain = plain * (1.0F / channels);
      weighted = weighted * scale * (1.0F / channels);
      const Sink sink = step.sinks[0];
      for (int at = 0; sink.data != nullptr && at < channels; ++at) {
        sink.put(first + at,
                 (gradient[at] * gain[at] - plain - (in[at] - mean) * weighted) * scale);
      }
    });
    step.weight_rule.apply(weights_, sums_.first);
    step.bias_rule.apply(bias_, sums_.second);
  }

 private:
  Shape shape_;
  Buffer means_;
  Buffer scales_;
  ChannelSums sums_;
};

class RunningBatchNorm final : public BatchNorm {
 public:
  explicit RunningBatchNorm(const Layer& layer)
      : shape_(layer.shape),
        means_(shape_.channels),
        scales_(shape_.channels),
        running_means_(shape_.channels),
        running_variances_(shape_.channels, 1) {}

  void start_as_identity() override { identity_ = true; }

  void visit_state(const StateVisitor& visitor) override {
    Operation::visit_state(visitor);
    visitor(running_means_, running_variances_, batches_, identity_);
  }

  void fold_into(std::span<float> weights, std::span<float> bias) const override {
    if (identity_) return;
    const std::size_t depth = weights.size() / bias.size();
    for (std::size_t at = 0; at < bias.size(); ++at) {
      const float factor =
          weights_.value.floats()[at] / std::sqrt(running_variances_[at] + kEpsilon);
      for (float& weight : weights.subspan(at * depth, depth)) weight *= factor;
      bias[at] = (bias[at] - running_means_[at]) * factor + bias_.value.floats()[at];
    }
  }

  void forward(const Batch& batch, Inputs inputs, Lanes* output) override {
    measure(batch, inputs[0]);
    std::vector<float> factors(shape_.channels);
    std::vector<float> offsets(shape_.channels);
    for (int at = 0; at < shape_.channels; ++at) {
      factors[at] = scales_[at] * weights_.value.floats()[at];
      offsets[at] = bias_.value.floats()[at] - means_[at] * factors[at];
    }
    batch.team.each(batch.groups() * shape_.positions(), [&](int column) {
      const int channels = shape_.channels;
      const float* factor = factors.data();
      const float* offset = offsets.data();
      const Lanes* in = inputs[0] + std::ptrdiff_t{column} * channels;
      Lanes* out = output + std::ptrdiff_t{column} * channels;
      for (int at = 0; at < channels; ++at) out[at] = multiply_add(in[at], factor[at], offset[at]);
    });
  }

  void backward(const Batch& batch, const Backward& step) override {
    const int channels = shape_.channels;
    sums_.compute(batch, shape_, [&, channels](int column, Lanes* gain_sums, Lanes* offset_sums) {
      const float* mean = means_.data();
      const Lanes* in = step.inputs[0] + std::ptrdiff_t{column} * channels;
      const Lanes* gradient = step.gradient + std::ptrdiff_t{column} * channels;
      for (int at = 0; at < channels; ++at) {
        const Lanes slope = gradient[at];
        gain_sums[at] += slope * (in[at] - mean[at]);
        offset_sums[at] += slope;
      }
    });
    // The input's gradient is linear in the output's gradient and in the input.
    struct Terms {
      float gradient, input, constant;
    };
    std::vector<Terms> terms(channels);
    const float share = 1 / count(batch);
    for (int at = 0; at < channels; ++at) {
      const float gain_gradient = sums_.first.floats()[at] *= scales_[at];
      const float factor = scales_[at] * weights_.value.floats()[at];
      const float input = -factor * gain_gradient * scales_[at] * share;
      terms[at] = {factor, input, -factor * sums_.second.floats()[at] * share - input * means_[at]};
    }
    batch.team.each(batch.groups() * shape_.positions(), [&](int column) {
      const std::ptrdiff_t first = std::ptrdiff_t{column} * channels;
      const Lanes used = used_lanes(batch, column);
      const Lanes* in = step.inputs[0] + first;
      const Lanes* gradient = step.gradient + first;
      Lanes* out = step.sinks[0].data + first;
      for (const Terms& term : terms) {
        *out++ = (*gradient++ * term.gradient + *in++ * term.input + term.constant) * used;
      }
    });
    step.weight_rule.apply(weights_, sums_.first);
    step.bias_rule.apply(bias_, sums_.second);
  }

 private:
  static constexpr float kEpsilon = 1e-5F;
  static constexpr float kMomentum = 0.1F;

  [[nodiscard]] float count(const Batch& batch) const {
    return float(batch.rows) * shape_.positions();
  }

  /// 1 in the lanes that hold a sample, and 0 in the rest.
  [[nodiscard]] Lanes used_lanes(const Batch& batch, int column) const {
    const int used = batch.rows - column / shape_.positions() * kLanes;
    Lanes mask = 1.0F;
    for (int lane = used; lane < kLanes; ++lane) mask[lane] = 0;
    return mask;
  }

  void measure(const Batch& batch, const Lanes* input) {
    // Summing about the running mean keeps the variance exact when the mean is far from zero.
    for (int at = 0; batches_ == 0 && at < shape_.channels; ++at) running_means_[at] = input[at][0];
    sums_.compute(batch, shape_, [&](int column, Lanes* sums, Lanes* squares) {
      const int channels = shape_.channels;
      const float* centre = running_means_.data();
      const Lanes used = used_lanes(batch, column);
      const Lanes* in = input + std::ptrdiff_t{column} * channels;
      for (int at = 0; at < channels; ++at) {
        const Lanes value = (in[at] - centre[at]) * used;
        sums[at] += value;
        squares[at] += value * value;
      }
    });
    const float momentum = std::max(kMomentum, 1.0F / ++batches_);
    for (int at = 0; at < shape_.channels; ++at) {
      const float shift = sums_.first.floats()[at] / count(batch);
      const float variance =
          std::max(0.0F, sums_.second.floats()[at] / count(batch) - shift * shift);
      means_[at] = running_means_[at] + shift;
      scales_[at] = 1 / std::sqrt(variance + kEpsilon);
      running_means_[at] += momentum * shift;
      running_variances_[at] += momentum * (variance - running_variances_[at]);
      if (identity_) {
        weights_.value.floats()[at] = 1 / scales_[at];
        bias_.value.floats()[at] = means_[at];
      }
    }
    identity_ = false;
  }

  Shape shape_;
  std::vector<float> means_;
  std::vector<float> scales_;
  std::vector<float> running_means_;
  std::vector<float> running_variances_;
  long batches_ = 0;
  bool identity_ = false;
  ChannelSums sums_;
};

}  // namespace

std::unique_ptr<Operation> make_layer_norm(const Layer& layer) {
  return std::make_unique<LayerNorm>(layer);
}

std::unique_ptr<BatchNorm> make_batch_norm(const Layer& layer) {
  return std::make_unique<RunningBatchNorm>(layer);
}

}  // namespace synapsex::nn
