// A network at work on one sample at a time.
#pragma once

#include <span>
#include <vector>

#include "sw/evolution/network.hpp"
#include "sw/evolution/splitter.hpp"

namespace synapsex::evolution {

/// Keeps the value that each axiom holds, which starts at zero. `network` must outlive it, and a
/// result lasts until the next call.
class Stream {
 public:
  explicit Stream(const Network& network, Splitter splitter = {});

  /// One cycle: each node acts on what its axioms held, and then the axioms take new values. So
  /// an input shows in the result of the `depth()`th call, counting its own.
  std::span<const float> step(std::span<const float> features);
  /// Passes the input through every layer at once.
  std::span<const float> evaluate(std::span<const float> features);

 private:
  void take(std::span<const float> features);
  void carry(int layer);
  void fire(int layer);

  const Network& network_;
  Splitter splitter_;
  std::vector<std::vector<float>> nodes_;
  std::vector<std::vector<float>> held_;  ///< laid out as the axioms are
};

}  // namespace synapsex::evolution
