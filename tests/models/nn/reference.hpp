#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/nn/learner.hpp"

namespace synapsex::testing {

/// The textbook definition of each layer, in double precision and plain loops. Sample n takes the
/// dropout mask of pass n. Returns the last layer's values, as [sample][value].
std::vector<double> reference_outputs(const nn::Graph& graph, const nn::Parameters& parameters,
                                      std::span<const std::uint8_t> images, std::uint32_t seed);

}  // namespace synapsex::testing
