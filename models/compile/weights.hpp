#pragma once

#include <cstdint>
#include <span>

#include "models/compile/format.hpp"
#include "models/isa/npu_descriptor.hpp"

namespace synapsex::compile {

struct FloatWeights {
  std::span<const float> weights;  ///< [output channel][terms], as nn::LayerKind lays them out
  std::span<const float> bias;
  std::span<const float> scales;  ///< the steps that the weights lie on already, if any
};

/// Quantises each output channel symmetrically and writes the stream that `d` reads, which starts
/// as zeros. `gain` is the scaled accumulator for a real 1.
void write_stream(const isa::Descriptor& d, std::uint32_t array_size, FloatWeights source,
                  Format input, double gain, std::uint8_t* stream);

}  // namespace synapsex::compile
