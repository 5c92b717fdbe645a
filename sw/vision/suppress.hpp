#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sw/vision/box.hpp"

namespace synapsex::vision {

/// The best `most` detections, in order, less each that overlaps a better one of its class by more
/// than `max_overlap`.
std::vector<Detection> suppress_overlaps(std::vector<Detection> detections, float max_overlap,
                                         std::size_t most);

/// Of detections in order, those that reach `min_score`, less each that is a better one's box again
/// under another class. Average precision rewards such second guesses, but they are not objects.
std::vector<Detection> first_guesses(std::span<const Detection> detections, float min_score);

}  // namespace synapsex::vision
