// Float Monte Carlo inference: the accuracy reference for the int8 network.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/nn/frozen.hpp"

namespace synapsex::nn {

struct Sampling {
  bool dropout = true;
  int passes = 10;
  std::uint32_t seed = 1;  ///< the mask's, as the NPU has it
};

struct Prediction {
  int label = 0;                ///< of the highest mean; a tie goes to the larger sum of logits
  std::vector<float> mean;      ///< each class's probability, over the passes
  std::vector<float> variance;  ///< divided by the number of passes
};

/// Holds its own copy of the weights, packed for speed. One call at a time.
class FloatNetwork {
 public:
  explicit FloatNetwork(const FrozenNetwork& network, int threads = 1);
  FloatNetwork(FloatNetwork&&) noexcept;
  FloatNetwork& operator=(FloatNetwork&&) noexcept;
  ~FloatNetwork();

  /// `images` is any number of inputs, end to end. No result depends on the other images.
  std::vector<Prediction> predict(std::span<const std::uint8_t> images, Sampling sampling = {});
  /// The last layer's values, as [image][pass][value]. With dropout off there is one pass.
  std::vector<float> outputs(std::span<const std::uint8_t> images, Sampling sampling = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace synapsex::nn
