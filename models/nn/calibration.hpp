#pragma once

#include <cstdint>
#include <span>

#include "models/nn/frozen.hpp"

namespace synapsex::nn {

/// Measures every layer's ranges, with dropout on. `images` is one or more inputs, end to end.
void calibrate(FrozenNetwork& network, std::span<const std::uint8_t> images, int threads = 1);

/// The network as training would start it, calibrated on random images.
FrozenNetwork untrained_network(const Graph& graph, std::uint64_t seed);

}  // namespace synapsex::nn
