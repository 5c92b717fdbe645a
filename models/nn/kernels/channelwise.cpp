// Layers that slide a window over each channel on its own: pooling and depthwise convolution.
#include <algorithm>
#include <limits>

#include "models/nn/kernels/operation.hpp"

namespace synapsex::nn {
namespace {

class Channelwise : public Operation {
 protected:
  Channelwise(Shape input, const Layer& layer)
      : input_(input),
        output_(layer.shape),
        taps_(layer.window.height * layer.window.width),
        sources_(window_sources(input, layer)) {}

  /// Calls `visit(tap, offset of its input column)` for the taps that are not padding.
  template <typename Visit>
  void each_tap(int column, const Visit& visit) const {
    const std::ptrdiff_t first = column / output_.positions() * input_.positions();
    const int* sources = &sources_[column % output_.positions() * taps_];
    for (int tap = 0; tap < taps_; ++tap) {
      if (sources[tap] >= 0) visit(tap, (first + sources[tap]) * input_.channels);
    }
  }

  /// Calls `visit(column, offset of its output)` for every column.
  template <typename Visit>
  void gather(const Batch& batch, const Visit& visit) const {
    batch.team.each(batch.groups() * output_.positions(),
                    [&](int column) { visit(column, std::ptrdiff_t{column} * output_.channels); });
  }

  /// The same for adding into `sink`. Windows may overlap, so a group stays on one thread.
  template <typename Visit>
  void scatter(const Batch& batch, Sink sink, const Visit& visit) const {
    if (sink.data == nullptr) return;
    batch.team.each(batch.groups(), [&](int group) {
      if (!sink.add) {
        std::fill_n(sink.data + std::ptrdiff_t{group} * input_.size(), input_.size(), 0.0F);
      }
      for (int position = 0; position < output_.positions(); ++position) {
        const int column = group * output_.positions() + position;
        visit(column, std::ptrdiff_t{column} * output_.channels);
      }
    });
  }

  Shape input_;
  Shape output_;
  int taps_;
  std::vector<int> sources_;
};

class MaxPool final : public Channelwise {
 public:
  MaxPool(Shape input, const Layer& layer) : Channelwise(input, layer) {}

  void forward(const Batch& batch, Inputs inputs, Lanes* output) override {
    Lanes* winners = winners_.hold(std::size_t{1} * batch.groups() * output_.size());
    gather(batch, [=, this, channels = output_.channels](int column, std::ptrdiff_t out) {
      Lanes* best = output + out;
      Lanes* winner = winners + out;
      std::fill_n(best, channels, -std::numeric_limits<float>::infinity());
      each_tap(column, [=](int tap, std::ptrdiff_t in) {
        for (int channel = 0; channel < channels; ++channel) {
          const Lanes value = inputs[0][in + channel];
          winner[channel] = if_less(best[channel], value, float(tap), winner[channel]);
          best[channel] = max(best[channel], value);
        }
      });
    });
  }

  void backward(const Batch& batch, const Backward& step) override {
    Lanes* sink = step.sinks[0].data;
    scatter(batch, step.sinks[0], [&, channels = output_.channels](int column, std::ptrdiff_t out) {
      const Lanes* winner = winners_.data() + out;
      const Lanes* gradient = step.gradient + out;
      each_tap(column, [=](int tap, std::ptrdiff_t in) {
        for (int channel = 0; channel < channels; ++channel) {
          const Lanes distance = winner[channel] - float(tap);
          sink[in + channel] += if_less(distance * distance, 0.5F, gradient[channel], 0.0F);
        }
      });
    });
  }

 private:
  Buffer winners_;  ///< the first tap that holds the maximum
};

/// A weighted sum of each window. Without weights of its own it is the average.
class WindowSum final : public Channelwise {
 public:
  WindowSum(Shape input, const Layer& layer)
      : Channelwise(input, layer), learns_bias_(!layer.batch_norm) {
    learns_ = layer.kind == LayerKind::kDepthwise;
    if (learns_) return;
    average_ = 1.0F / taps_;
    bias_.value.hold(ceil_div(output_.channels, kLanes));
  }

  void forward(const Batch& batch, Inputs inputs, Lanes* output) override {
    gather(batch, [=, this](int column, std::ptrdiff_t out) {
      std::copy_n(bias_.value.floats(), output_.channels, output + out);
      each_tap(column, [=, this](int tap, std::ptrdiff_t in) {
        add_weighted(tap, inputs[0] + in, output + out);
      });
    });
  }

  void backward(const Batch& batch, const Backward& step) override {
    scatter(batch, step.sinks[0], [&](int column, std::ptrdiff_t out) {
      each_tap(column, [&](int tap, std::ptrdiff_t in) {
        add_weighted(tap, step.gradient + out, step.sinks[0].data + in);
      });
    });
    if (learns_) learn(batch, step);
  }

 private:
  void add_weighted(int tap, const Lanes* from, Lanes* to) const {
    const float* weights = learns_ ? weights_.value.floats() + tap : &average_;
    const std::ptrdiff_t stride = learns_ ? taps_ : 0;
    for (int channel = 0, channels = output_.channels; channel < channels; ++channel) {
      to[channel] = multiply_add(from[channel], weights[channel * stride], to[channel]);
    }
  }

  void learn(const Batch& batch, const Backward& step) {
    weight_gradient_.hold(weights_.value.size());
    bias_gradient_.hold(bias_.value.size());
    batch.team.split(output_.channels, [&](int begin, int end) {
      const int count = end - begin;
      std::vector<Lanes> sums((taps_ + 1) * count, 0.0F);  // [tap, then the bias][channel]
      for (int column = 0; column < batch.groups() * output_.positions(); ++column) {
        const Lanes* gradient = step.gradient + std::ptrdiff_t{column} * output_.channels + begin;
        each_tap(column, [&](int tap, std::ptrdiff_t in) {
          const Lanes* input = step.inputs[0] + in + begin;
          Lanes* total = &sums[tap * count];
          for (int at = 0; at < count; ++at) {
            total[at] = multiply_add(gradient[at], input[at], total[at]);
          }
        });
        for (int at = 0; learns_bias_ && at < count; ++at) sums[taps_ * count + at] += gradient[at];
      }
      for (int at = 0; at < count; ++at) {
        for (int tap = 0; tap < taps_; ++tap) {
          weight_gradient_.floats()[(begin + at) * taps_ + tap] = sum(sums[tap * count + at]);
        }
        bias_gradient_.floats()[begin + at] = sum(sums[taps_ * count + at]);
      }
    });
    step.weight_rule.apply(weights_, weight_gradient_);
    step.bias_rule.apply(bias_, bias_gradient_);
  }

  bool learns_;
  bool learns_bias_;
  float average_ = 0;
  Buffer weight_gradient_;
  Buffer bias_gradient_;
};

}  // namespace

std::unique_ptr<Operation> make_max_pool(Shape input, const Layer& layer) {
  return std::make_unique<MaxPool>(input, layer);
}

std::unique_ptr<Operation> make_window_sum(Shape input, const Layer& layer) {
  return std::make_unique<WindowSum>(input, layer);
}

}  // namespace synapsex::nn
