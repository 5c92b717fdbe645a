// The three interfaces that a user implements. Several threads call each of them at once.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "sw/evolution/operation.hpp"

namespace synapsex::evolution {

struct Feature {
  int index = 0;
  float value = 0;
};

/// A feature's value as a network takes it: NaN is 0, and nothing is beyond kMaxValue.
inline float tame(float value) { return std::isnan(value) ? 0 : bound(value, kMaxValue); }

/// Turns an observation into the values of a network's first layer. Mutation favours the
/// lowest indices a little, so give those to the features with the broadest effect.
class Input {
 public:
  virtual ~Input() = default;
  [[nodiscard]] virtual int width() const = 0;
  /// Adds to `features`, which is empty. Those left out are zero, and cost a Batch nothing.
  virtual void convert(std::span<const float> observation,
                       std::vector<Feature>& features) const = 0;
};

/// The last layer's values for one sample or more.
struct Values {
  float* data = nullptr;
  std::size_t samples = 1;
  std::size_t stride = 1;

  /// One node's value in each sample.
  std::span<float> operator[](int node) const { return {data + node * stride, samples}; }
};

/// Turns the values of a network's last layer into answers.
class Output {
 public:
  virtual ~Output() = default;
  [[nodiscard]] virtual int width() const = 0;
  virtual void convert(Values values) const = 0;
};

class Trial;

class Fitness {
 public:
  virtual ~Fitness() = default;
  /// Puts one network to work, and keeps `trial.score` up to date as it goes: a network that runs
  /// out of work is ranked by the score so far. The same network must always get the same score.
  virtual void judge(Trial& trial) const = 0;
};

/// The three must outlive whatever is given this.
struct Problem {
  const Input& input;
  const Output& output;
  const Fitness& fitness;
};

}  // namespace synapsex::evolution
