// The tracker's motion model. Distances count in box sizes and time in steps, so nothing depends on
// the picture's resolution. docs/tracking.md describes it.
#pragma once

#include <array>
#include <cmath>

#include "sw/vision/box.hpp"

namespace synapsex::vision {

/// The centre's x and y, then the logarithms of the width and the height.
using Axes = std::array<float, 4>;

struct Measurement {
  explicit Measurement(const Box& box)
      : value{box.centre_x(), box.centre_y(), std::log(box.width()), std::log(box.height())},
        size(std::sqrt(box.area())) {}

  Axes value;
  float size;
};

/// The variances of a sequence, which are learned from its own prediction errors.
class Noise {
 public:
  Noise();

  /// `errors` are in standard deviations, and `trend` is the average of the track's earlier ones.
  void learn(const Axes& errors, const Axes& trend);
  /// How many steps to each side are worth averaging a box over.
  [[nodiscard]] float smoothing_steps() const;

  [[nodiscard]] const Axes& jitter() const { return jitter_; }
  [[nodiscard]] const Axes& drift() const { return drift_; }

 private:
  Axes jitter_;  ///< of a detection about the truth
  Axes drift_;   ///< in one step: of the centre's velocity, and of the sides
  float samples_ = 0;
};

/// A Kalman filter for each axis: the centre keeps its velocity, and the sides their length.
class Motion {
 public:
  Motion(const Measurement& first, const Noise& noise);

  void predict(float steps, const Noise& noise);
  /// Returns the prediction's errors, in standard deviations.
  Axes correct(const Measurement& seen, const Noise& noise);

  [[nodiscard]] float centre(int axis) const { return value_[axis]; }
  /// In pixels: no box whose centre is further along this axis is worth comparing.
  [[nodiscard]] float reach(int axis, const Noise& noise) const;
  /// How much likelier it is that `seen` is this object than a new one.
  [[nodiscard]] float odds(const Measurement& seen, const Noise& noise) const;
  /// The same for a track that was filtered backwards in time to this moment; velocity counts too.
  [[nodiscard]] float odds(const Motion& backwards, const Noise& noise) const;

 private:
  float size_;
  float unseen_steps_ = 0;
  Axes value_;
  Axes velocity_{};
  Axes variance_;
  Axes covariance_{};
  Axes velocity_variance_;
};

}  // namespace synapsex::vision
