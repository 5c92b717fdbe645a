#include "sw/vision/paths.hpp"

#include <algorithm>

namespace synapsex::vision {
namespace {

/// Boxes that tell where a path's end is heading.
constexpr std::ptrdiff_t kEndBoxes = 30;
/// Among so many ends, some fit by chance.
constexpr float kLeastOddsToJoin = 20;
constexpr std::size_t kLeastBoxesToSmooth = 8;
constexpr float kMostSmoothingSteps = 15;
/// A box moves by at most this many times the path's median roughness, so corners stay sharp.
constexpr float kMostCorrection = 4;

/// The state at the last box, after the few before it.
template <typename Iterator>
Motion follow(Iterator first, Iterator end, const Timing& timing) {
  first = end - std::min(end - first, kEndBoxes);
  Motion motion(Measurement(first->detection.box), timing.noise);
  for (++first; first != end; ++first) {
    motion.predict(timing.steps(std::abs(first->frame - first[-1].frame)), timing.noise);
    motion.correct(Measurement(first->detection.box), timing.noise);
  }
  return motion;
}

struct Start {
  int frame;
  float x;
  int label;
  int piece;
  Motion backwards;
};

void offer_starts(std::span<const Sighting> piece, const std::vector<Start>& starts,
                  const Timing& timing, Assignment& assignment) {
  const Sighting& last = piece.back();
  const Motion at_end = follow(piece.begin(), piece.end(), timing);
  auto start = std::ranges::upper_bound(starts, last.frame, {}, &Start::frame);
  while (start != starts.end() && start->frame - last.frame - 1 <= timing.max_gap) {
    const auto nearby = start + std::min<std::ptrdiff_t>(starts.end() - start, kMaxBoxesInFrame);
    const auto frame_end = std::ranges::upper_bound(start, nearby, start->frame, {}, &Start::frame);
    const float steps = timing.steps(start->frame - last.frame);
    Motion motion = at_end;
    motion.predict(steps, timing.noise);
    const float reach_x = motion.reach(0, timing.noise);
    const float reach_y = motion.reach(1, timing.noise);
    start = std::ranges::lower_bound(start, frame_end, motion.centre(0) - reach_x, {}, &Start::x);
    for (; start != frame_end && start->x <= motion.centre(0) + reach_x; ++start) {
      if (std::abs(start->backwards.centre(1) - motion.centre(1)) > reach_y) continue;
      const float odds = motion.odds(start->backwards, timing.noise) / std::sqrt(steps) *
                         (start->label == last.detection.label ? 1 : kOddsOfAnotherClass);
      if (odds > kLeastOddsToJoin) {
        assignment.offer(start->piece, std::log(odds / kLeastOddsToJoin));
      }
    }
    start = frame_end;
  }
}

using Corners = std::array<float, 4>;

Corners corners_of(const Sighting& sighting) {
  const Box& box = sighting.detection.box;
  return {box.x1, box.y1, box.x2, box.y2};
}

/// The median distance, in box sizes, of a box from the line between its neighbours.
float roughness(std::span<const Sighting> path) {
  std::vector<float> distances(path.size() - 2);
  for (std::size_t at = 1; at + 1 < path.size(); ++at) {
    const Corners before = corners_of(path[at - 1]);
    const Corners here = corners_of(path[at]);
    const Corners after = corners_of(path[at + 1]);
    const float share = static_cast<float>(path[at].frame - path[at - 1].frame) /
                        static_cast<float>(path[at + 1].frame - path[at - 1].frame);
    float distance = 0;
    for (int side = 0; side < 4; ++side) {
      const float expected = before[side] + share * (after[side] - before[side]);
      distance = std::max(distance, std::abs(here[side] - expected));
    }
    distances[at - 1] = distance / std::sqrt(path[at].detection.box.area());
  }
  const auto median = distances.begin() + std::ssize(distances) / 2;
  std::ranges::nth_element(distances, median);
  return *median;
}

/// How far box `at` is from a line fitted to the boxes within `radius` frames, nearer ones first.
Corners offset_to_line(std::span<const Sighting> path, std::ptrdiff_t at, float radius) {
  const Corners here = corners_of(path[at]);
  const auto span = static_cast<std::ptrdiff_t>(std::min(radius, kMostSmoothingSteps));
  float weights = 0;
  float times = 0;
  float squared_times = 0;
  Corners offsets{};
  Corners timed_offsets{};
  const std::ptrdiff_t end = std::min(std::ssize(path), at + span + 1);
  for (std::ptrdiff_t other = std::max<std::ptrdiff_t>(0, at - span); other < end; ++other) {
    const float time = static_cast<float>(path[other].frame - path[at].frame) * (1 / radius);
    const float weight = std::max(0.0F, 1 - std::abs(time));
    const Corners there = corners_of(path[other]);
    weights += weight;
    times += weight * time;
    squared_times += weight * time * time;
    for (int side = 0; side < 4; ++side) {
      offsets[side] += weight * (there[side] - here[side]);
      timed_offsets[side] += weight * time * (there[side] - here[side]);
    }
  }
  const float determinant = weights * squared_times - times * times;
  if (determinant < 1e-6F) return {};
  for (int side = 0; side < 4; ++side) {
    offsets[side] = (squared_times * offsets[side] - times * timed_offsets[side]) / determinant;
  }
  return offsets;
}

}  // namespace

std::vector<Path> join_paths(std::vector<Path> pieces, const Timing& timing) {
  // A lone box has no velocity to go by, and is more often a false alarm than not.
  const auto can_join = [](const Path& piece) { return piece.boxes.size() > 1; };
  const auto count = static_cast<int>(pieces.size());
  std::vector<Start> starts;
  for (int at = 0; at < count; ++at) {
    const Path& piece = pieces[at];
    if (!can_join(piece)) continue;
    const auto& [frame, first] = piece.boxes.front();
    starts.push_back({frame, first.box.centre_x(), first.label, at,
                      follow(piece.boxes.rbegin(), piece.boxes.rend(), timing)});
  }
  Assignment assignment;
  assignment.start(count);
  for (const Path& piece : pieces) {
    if (can_join(piece)) offer_starts(piece.boxes, starts, timing, assignment);
    assignment.add_row();
  }

  std::vector<Path> paths;
  for (int at = 0; at < count; ++at) {
    if (assignment.row_of(at) != Assignment::kNone) continue;
    Path& path = paths.emplace_back(std::move(pieces[at]));
    for (int next = assignment.column_of(at); next != Assignment::kNone;
         next = assignment.column_of(next)) {
      const Path piece = std::move(pieces[next]);
      path.boxes.insert(path.boxes.end(), piece.boxes.begin(), piece.boxes.end());
    }
  }
  return paths;
}

void smooth(std::vector<Sighting>& path, const Timing& timing) {
  if (path.size() < kLeastBoxesToSmooth) return;
  const float most_correction = kMostCorrection * roughness(path);
  const float radius = std::min(timing.noise.smoothing_steps(), kMostSmoothingSteps) *
                       static_cast<float>(timing.frames_per_step);
  std::vector<Sighting> smoothed = path;
  for (std::ptrdiff_t at = 0; at < std::ssize(path); ++at) {
    Box& box = smoothed[at].detection.box;
    const float limit = most_correction * std::sqrt(box.area());
    Corners offsets = offset_to_line(path, at, radius);
    for (float& offset : offsets) offset = std::clamp(offset, -limit, limit);
    const Box moved{box.x1 + offsets[0], box.y1 + offsets[1], box.x2 + offsets[2],
                    box.y2 + offsets[3]};
    if (moved.area() > 0) box = moved;
  }
  path = std::move(smoothed);
}

}  // namespace synapsex::vision
