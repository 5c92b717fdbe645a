#pragma once

#include <cstdint>
#include <vector>

#include "models/compile/format.hpp"
#include "models/compile/schedule.hpp"

namespace synapsex::compile {

/// Chooses each tensor's format, and from those the numbers in each descriptor.
class Quantizer {
 public:
  Quantizer(const nn::FrozenNetwork& network, Head head);

  /// Sets the scales, slopes, zero points and signedness.
  void fill(Step& step) const;
  /// Writes the weights of a step that streams them, or the tensor of a Role::kConstant.
  void write_data(const Step& step, std::uint32_t array_size, std::uint8_t* to) const;
  /// The same step, filled, for an inference with dropout off.
  [[nodiscard]] Step without_dropout(Step step) const;

  /// What the layer's readers see.
  [[nodiscard]] Format output(int layer) const;

 private:
  [[nodiscard]] Format choose_format(int layer) const;
  [[nodiscard]] Format input(int layer, std::size_t operand = 0) const;
  [[nodiscard]] Format constant(int layer) const;
  /// The scaled accumulator for a real 1 before the activation.
  [[nodiscard]] double gain(const Step& step) const;
  void fill_activation(Step& step) const;
  void fill_layer(Step& step) const;

  const nn::FrozenNetwork& network_;
  const nn::Graph& graph_;
  double keep_;
  std::vector<Format> formats_;  ///< before each layer's own dropout
};

}  // namespace synapsex::compile
