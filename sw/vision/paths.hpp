// What the tracker can do once it has seen the whole sequence.
#pragma once

#include <vector>

#include "sw/vision/tracks.hpp"

namespace synapsex::vision {

struct Timing {
  Noise noise;
  int frames_per_step = 1;
  int max_gap = 0;

  [[nodiscard]] float steps(int frames) const {
    return static_cast<float>(frames) / static_cast<float>(frames_per_step);
  }
};

/// Joins the paths that are one object before and after an occlusion. They come, and stay, sorted
/// by their first frames and then by the x of their first centres.
std::vector<Path> join_paths(std::vector<Path> pieces, const Timing& timing);

/// Removes a detector's jitter. Steady motion, and a path of a few boxes, stay exactly as they are.
void smooth(std::vector<Sighting>& path, const Timing& timing);

}  // namespace synapsex::vision
