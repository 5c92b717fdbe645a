// AdamW. Layers hand it their gradients, a vector at a time, and know nothing of its rule.
#pragma once

#include <cmath>

#include "models/nn/kernels/lanes.hpp"

namespace synapsex::nn {

/// Learned values in whatever order their layer likes, and the optimiser's state in the same order.
struct Parameter {
  Buffer value;
  Buffer mean;    ///< of the gradient
  Buffer square;  ///< of the gradient, averaged
};

/// One step's update rule.
class Adam {
 public:
  static constexpr float kMeanDecay = 0.9F;
  static constexpr float kSquareDecay = 0.999F;

  /// `step` counts from 1.
  Adam(float rate, float weight_decay, long step)
      : stride_(rate * std::sqrt(1 - std::pow(kSquareDecay, step)) /
                (1 - std::pow(kMeanDecay, step))),
        keep_(1 - rate * weight_decay) {}

  /// The rule bound to one parameter, small enough to stay in registers.
  struct Update {
    Lanes* value;
    Lanes* mean;
    Lanes* square;
    float stride;
    float keep;

    EIGEN_ALWAYS_INLINE void operator()(std::size_t at, Lanes gradient) const {
      const Lanes m = mean[at] * kMeanDecay + gradient * (1 - kMeanDecay);
      const Lanes v = square[at] * kSquareDecay + gradient * gradient * (1 - kSquareDecay);
      const Lanes updated = value[at] * keep - m * stride * rsqrt(v + kEpsilonSquared);
      mean[at] = m;
      square[at] = v;
      value[at] = updated;
    }
    EIGEN_ALWAYS_INLINE void prefetch(std::size_t at) const {
      nn::prefetch(value + at);
      nn::prefetch(mean + at);
      nn::prefetch(square + at);
    }
  };

  [[nodiscard]] Update bind(Parameter& parameter) const {
    const std::size_t size = parameter.value.size();
    return {parameter.value.data(), parameter.mean.hold(size), parameter.square.hold(size), stride_,
            keep_};
  }

  /// Updates the whole parameter.
  void apply(Parameter& parameter, const Buffer& gradient) const {
    const Update update = bind(parameter);
    for (std::size_t at = 0; at < parameter.value.size(); ++at) update(at, gradient.data()[at]);
  }

 private:
  /// Under the root, so that one reciprocal square root replaces a root and a division.
  static constexpr float kEpsilonSquared = 1e-16F;

  float stride_;
  float keep_;
};

}  // namespace synapsex::nn
