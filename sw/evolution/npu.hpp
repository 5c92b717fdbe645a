// Evolved networks as ordinary ones, which the NPU runs.
#pragma once

#include <vector>

#include "models/nn/frozen.hpp"
#include "sw/evolution/network.hpp"

namespace synapsex::evolution {

/// For Limits::operations.
std::vector<Operation> npu_operations();

/// Dense layers that give the same values, for `samples` samples side by side. The ranges are left
/// to nn::calibrate. Throws InputError if a node's operation is not the NPU's.
nn::FrozenNetwork freeze(const Network& network, int samples);

}  // namespace synapsex::evolution
