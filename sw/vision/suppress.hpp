#pragma once

#include <cstddef>
#include <vector>

#include "sw/vision/box.hpp"

namespace synapsex::vision {

/// The best `most` detections, in order, less each that overlaps a better one of its class by more
/// than `max_overlap`.
std::vector<Detection> suppress_overlaps(std::vector<Detection> detections, float max_overlap,
                                         std::size_t most);

}  // namespace synapsex::vision
