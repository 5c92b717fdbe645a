#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numbers>
#include <utility>

namespace synapsex {

/// SplitMix64. The standard distributions differ between libraries, and a seed must not.
class Random {
 public:
  /// Streams of one seed are independent, so a job's numbers do not depend on who runs it.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(scramble(scramble(seed + kIncrement) + stream)) {}

  std::uint64_t bits() { return scramble(state_ += kIncrement); }
  std::uint32_t word() { return static_cast<std::uint32_t>(bits() >> 32); }
  /// 0 to `count` - 1.
  std::uint32_t below(std::uint64_t count) {
    return static_cast<std::uint32_t>((word() * count) >> 32);
  }
  /// Both ends included.
  int between(int low, int high) {
    return static_cast<int>(std::int64_t{low} + below(std::int64_t{high} - low + 1));
  }
  /// [0, 1).
  float uniform() { return static_cast<float>(bits() >> 40) * 0x1p-24F; }
  float uniform(float low, float high) { return low + (high - low) * uniform(); }
  float normal() {
    const float radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
  }
  bool chance(float probability) { return uniform() < probability; }

  template <typename Range>
  auto pick(const Range& choices) {
    return *std::next(std::begin(choices), below(std::size(choices)));
  }
  template <typename Range>
  void shuffle(Range& items) {
    for (std::size_t left = std::size(items); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  static constexpr std::uint64_t kIncrement = 0x9E3779B97F4A7C15;
  static constexpr std::uint64_t scramble(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

}  // namespace synapsex
