#pragma once

#include <cstdint>
#include <vector>

#include "models/compile/format.hpp"
#include "models/compile/schedule.hpp"
#include "models/isa/configuration.hpp"
#include "models/isa/npu_registers.hpp"
#include "models/nn/model.hpp"

namespace synapsex::compile {

/// A network as the NPU runs it.
struct Program {
  std::uint32_t address = 0;        ///< where `image` belongs
  std::vector<std::uint8_t> image;  ///< weights, descriptors, and room for the input and result
  isa::NetworkEntry entry{};        ///< its `image` is that room; store 0 while it holds no image
  std::vector<Step> steps;          ///< the list with dropout
  Format output;                    ///< of a Head::kTensor result
};

/// Quantises to int8 and writes the descriptors. `address` and the image's size are multiples of
/// 64. Throws InputError if the network does not fit this configuration.
Program lower(const nn::FrozenNetwork& network, const isa::Configuration& configuration,
              std::uint32_t address, Head head = Head::kClassifier);

/// Throws the InputError that `lower` would, so that nobody trains what cannot run.
void check_fits(const nn::Graph& graph, const isa::Configuration& configuration,
                Head head = Head::kClassifier);

inline Head head_of(const nn::Model& model) {
  return model.class_names.empty() ? Head::kTensor : Head::kClassifier;
}

}  // namespace synapsex::compile
