#pragma once

#include "models/compile/schedule.hpp"

namespace synapsex::compile {

/// The schedule of a lone dense layer over any number of rows: blocks of rows are loaded and stored
/// while their neighbours are computed. The block sizes are those with the lowest estimate.
std::vector<Step> schedule_row_blocks(int rows, int in_channels, int out_channels,
                                      const isa::Configuration& configuration);

}  // namespace synapsex::compile
