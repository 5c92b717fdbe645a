#include "sw/vision/suppress.hpp"

#include <algorithm>
#include <functional>

namespace synapsex::vision {

std::vector<Detection> suppress_overlaps(std::vector<Detection> detections, float max_overlap,
                                         std::size_t most) {
  std::ranges::stable_sort(detections, std::greater(), &Detection::score);
  std::vector<Detection> kept;
  for (const Detection& candidate : detections) {
    if (kept.size() == most) break;
    const auto hides = [&](const Detection& better) {
      return better.label == candidate.label && iou(better.box, candidate.box) > max_overlap;
    };
    if (std::ranges::none_of(kept, hides)) kept.push_back(candidate);
  }
  return kept;
}

std::vector<Detection> first_guesses(std::span<const Detection> detections, float min_score) {
  constexpr float kSameBox = 0.8F;
  std::vector<Detection> kept;
  for (const Detection& candidate : detections) {
    if (candidate.score < min_score) break;
    const auto rivals = [&](const Detection& better) {
      return better.label != candidate.label && iou(better.box, candidate.box) > kSameBox;
    };
    if (std::ranges::none_of(kept, rivals)) kept.push_back(candidate);
  }
  return kept;
}

}  // namespace synapsex::vision
