// Layers whose tensors stay in external memory and pass through the scratchpad in bands of rows.
#pragma once

#include <cstdint>
#include <vector>

#include "models/compile/schedule.hpp"

namespace synapsex::compile {

/// Where a tensor is in external memory.
struct Home {
  Role role;  ///< kInput, kResult or kSpill
  std::uint32_t offset = 0;
};

/// A Load from, or a Store to, `offset` bytes into a tensor.
Step transfer_step(isa::Operation operation, Home home, std::uint32_t offset, std::uint32_t local,
                   std::uint32_t bytes, int layer);

/// Each band is loaded and stored while its neighbours are computed; the band sizes are those with
/// the lowest estimate. `whole` is the layer's descriptor as if everything fitted. Throws
/// InputError if not even one row does.
std::vector<Step> schedule_bands(const Step& whole, const std::vector<Home>& inputs, Home output,
                                 const isa::Configuration& configuration);

}  // namespace synapsex::compile
