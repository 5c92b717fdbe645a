#include "sw/vision/motion.hpp"

#include <algorithm>

namespace synapsex::vision {
namespace {

constexpr float square(float value) { return value * value; }

// Standard deviations. The first three are only where learning starts.
constexpr float kCentreJitter = 0.07F;
constexpr float kSideJitter = 0.1F;
constexpr float kAcceleration = 0.005F;
constexpr float kLeastJitter = 0.02F;
constexpr float kLeastAcceleration = 0.0003F;
constexpr float kSideDriftPerJitter = 0.3F;
constexpr float kNewObjectSpeed = 0.3F;

constexpr float kLeastLearningRate = 0.005F;
constexpr float kLargestError = 2;           // an outlier teaches no more than this
constexpr float kClippedMeanSquare = 0.92F;  // of a normal distribution that is clipped there
constexpr float kUsualCorrelation = 0.1F;    // a detector repeats its errors from frame to frame
constexpr float kSmoothing = 3;

constexpr float kChanceOfTurn = 0.02F;
constexpr float kErrorOfTurn = 8;  // standard deviations

/// Student's t with two degrees of freedom falls as a power of this. Its heavy tail keeps a track
/// through a half-hidden box.
float surprise(float squared_distance) { return 1 + squared_distance / 2; }

/// Of two errors with their variances.
float density(float x, float x_spread, float y, float y_spread) {
  const float distance = square(x) / x_spread + square(y) / y_spread;
  return 1 / (std::sqrt(x_spread * y_spread) * square(surprise(distance)));
}

}  // namespace

Noise::Noise() {
  for (int axis = 0; axis < 4; ++axis) {
    jitter_[axis] = square(axis < 2 ? kCentreJitter : kSideJitter);
    drift_[axis] = square(axis < 2 ? kAcceleration : kSideJitter * kSideDriftPerJitter);
  }
}

// Errors that are too large raise both variances. Errors that keep their sign show a filter that
// lags, and move variance from jitter to drift.
void Noise::learn(const Axes& errors, const Axes& trend) {
  const float rate = std::max(kLeastLearningRate, 1 / (++samples_ + 10));
  for (int axis = 0; axis < 4; ++axis) {
    const float error = std::clamp(errors[axis], -kLargestError, kLargestError);
    const float scale = 1 + rate * (square(error) - kClippedMeanSquare);
    if (axis < 2) {
      const float recent = std::clamp(trend[axis], -kLargestError, kLargestError);
      const float lag = 1 + rate * (error * recent - kUsualCorrelation);
      jitter_[axis] = std::clamp(jitter_[axis] * scale / lag, square(kLeastJitter), 1.0F);
      drift_[axis] = std::clamp(drift_[axis] * scale * lag, square(kLeastAcceleration), 1.0F);
    } else {
      jitter_[axis] = std::clamp(jitter_[axis] * scale, square(kLeastJitter), 1.0F);
      drift_[axis] = jitter_[axis] * square(kSideDriftPerJitter);
    }
  }
}

// The width of a smoothing spline's kernel goes with the fourth root of jitter over drift.
float Noise::smoothing_steps() const {
  return kSmoothing * std::pow(jitter_[0] / drift_[0] * jitter_[1] / drift_[1], 0.125F);
}

Motion::Motion(const Measurement& first, const Noise& noise)
    : size_(first.size),
      value_(first.value),
      variance_(noise.jitter()),
      velocity_variance_{square(kNewObjectSpeed), square(kNewObjectSpeed), 0, 0} {}

void Motion::predict(float steps, const Noise& noise) {
  unseen_steps_ += steps;
  for (int axis = 0; axis < 2; ++axis) {
    const float drift = noise.drift()[axis] * steps;
    value_[axis] += velocity_[axis] * steps;
    variance_[axis] +=
        steps * (2 * covariance_[axis] + steps * (velocity_variance_[axis] + drift / 3));
    covariance_[axis] += steps * (velocity_variance_[axis] + drift / 2);
    velocity_variance_[axis] += drift;
    variance_[axis + 2] += noise.drift()[axis + 2] * steps;
  }
}

Axes Motion::correct(const Measurement& seen, const Noise& noise) {
  for (int axis = 0; axis < 2; ++axis) {
    // Noise cannot explain such an error: the object has turned, and its old velocity is no guide.
    const float miss = square((seen.value[axis] - value_[axis]) / size_);
    if (miss > square(kErrorOfTurn) * (variance_[axis] + noise.jitter()[axis])) {
      variance_[axis] += miss;
      covariance_[axis] += miss / unseen_steps_;
      velocity_variance_[axis] += 2 * miss / square(unseen_steps_);
    }
  }
  unseen_steps_ = 0;

  Axes errors;
  for (int axis = 0; axis < 4; ++axis) {
    const float spread = variance_[axis] + noise.jitter()[axis];
    const float error = seen.value[axis] - value_[axis];
    const float left = noise.jitter()[axis] / spread;
    value_[axis] += (1 - left) * error;
    velocity_[axis] += covariance_[axis] / spread * error;
    velocity_variance_[axis] =
        std::max(0.0F, velocity_variance_[axis] - square(covariance_[axis]) / spread);
    covariance_[axis] *= left;
    variance_[axis] *= left;
    errors[axis] = error / (std::sqrt(spread) * (axis < 2 ? size_ : 1));
  }
  size_ = std::exp((value_[2] + value_[3]) / 2);
  return errors;
}

float Motion::reach(int axis, const Noise& noise) const {
  return size_ * (1 + 5 * std::sqrt(variance_[axis] + noise.jitter()[axis])) +
         2 * std::abs(velocity_[axis]);
}

float Motion::odds(const Measurement& seen, const Noise& noise) const {
  Axes errors;
  Axes spreads;
  for (int axis = 0; axis < 4; ++axis) {
    errors[axis] = (seen.value[axis] - value_[axis]) / (axis < 2 ? size_ : 1);
    spreads[axis] = variance_[axis] + noise.jitter()[axis];
  }
  float place = density(errors[0], spreads[0], errors[1], spreads[1]);
  if (unseen_steps_ <= 1) {
    // Or it has bounced, and gone any way from where it was, about as fast as before.
    const float x = velocity_[0] / size_;
    const float y = velocity_[1] / size_;
    place += kChanceOfTurn * density(errors[0] + x, square(kNewObjectSpeed) + square(x),
                                     errors[1] + y, square(kNewObjectSpeed) + square(y));
  }
  return place * density(errors[2], spreads[2], errors[3], spreads[3]);
}

float Motion::odds(const Motion& backwards, const Noise& noise) const {
  const float size = std::sqrt(size_ * backwards.size_);
  float motion_distance = 0;
  float side_distance = 0;
  float volume = 1;
  for (int axis = 0; axis < 4; ++axis) {
    // The boxes on both sides of an occlusion are the least exact, so each adds its jitter again.
    const float spread = variance_[axis] + backwards.variance_[axis] + 2 * noise.jitter()[axis];
    const float error = backwards.value_[axis] - value_[axis];
    if (axis >= 2) {
      side_distance += square(error) / spread;
      volume *= spread;
      continue;
    }
    const float offset = error / size;
    const float turn = -(backwards.velocity_[axis] + velocity_[axis]) / size;
    const float shared = covariance_[axis] - backwards.covariance_[axis];
    const float turn_spread = velocity_variance_[axis] + backwards.velocity_variance_[axis];
    const float determinant = spread * turn_spread - square(shared);
    motion_distance +=
        (square(offset) * turn_spread - 2 * offset * turn * shared + square(turn) * spread) /
        determinant;
    volume *= determinant / square(kNewObjectSpeed);
  }
  const float motion = surprise(motion_distance);
  return 1 / (std::sqrt(volume) * motion * square(motion) * square(surprise(side_distance)));
}

}  // namespace synapsex::vision
