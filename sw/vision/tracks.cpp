#include "sw/vision/tracks.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "models/base/error.hpp"
#include "sw/vision/paths.hpp"

namespace synapsex::vision {
namespace {

/// Longer gaps are left to `join_paths`, which sees both of their sides.
constexpr int kFirstPassGapSteps = 10;
constexpr float kEvidenceToKeep = 8;
/// In this many frames nothing can prove itself, so everything is believed.
constexpr std::size_t kOpeningFrames = 3;

auto left_to_right(const Detection& each) {
  const Box& box = each.box;
  return std::tuple(box.centre_x(), box.y1, box.x1, box.x2, box.y2, each.score, each.label);
}

bool is_object(const Path& path, const Credibility& credibility, std::size_t frames) {
  if (frames <= kOpeningFrames) return true;
  const auto chances = static_cast<float>(frames - kOpeningFrames);
  if (static_cast<float>(path.boxes.size()) < std::min<float>(Tracker::kLeastBoxes, chances / 2)) {
    return false;
  }
  float needed = std::min(kEvidenceToKeep * credibility.doubt(path.suspect), chances / 4);
  for (auto each = path.boxes.begin(); each != path.boxes.end() && needed > 0; ++each) {
    needed -= credibility.weight(each->detection.score);
  }
  return needed <= 0;
}

int commonest_label(const Path& path) {
  std::map<int, int> votes;
  for (const Sighting& each : path.boxes) ++votes[each.detection.label];
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

/// On the straight line between two sightings.
Box box_between(const Sighting& before, const Sighting& after, int frame) {
  const float share =
      static_cast<float>(frame - before.frame) / static_cast<float>(after.frame - before.frame);
  const Box& a = before.detection.box;
  const Box& b = after.detection.box;
  return {std::lerp(a.x1, b.x1, share), std::lerp(a.y1, b.y1, share), std::lerp(a.x2, b.x2, share),
          std::lerp(a.y2, b.y2, share)};
}

/// A box for every frame of every path, in frame order. The paths are sorted by their first frames.
void write_out(const std::vector<Path>& paths, Tracks& tracks) {
  std::size_t total = 0;
  for (const Path& path : paths)
    total += path.boxes.back().frame - path.boxes.front().frame + std::size_t{1};
  if (total > kMaxTrackedBoxes) {
    throw InputError("the tracks have {} boxes, and the limit is {}; lower --max-gap", total,
                     kMaxTrackedBoxes);
  }
  tracks.boxes.reserve(total);

  struct Cursor {
    std::span<const Sighting> left;
    int id;
    int label;
  };
  std::vector<Cursor> open;
  auto next = paths.begin();
  for (int frame = 0; next != paths.end() || !open.empty();) {
    frame = open.empty() ? next->boxes.front().frame : frame + 1;
    for (; next != paths.end() && next->boxes.front().frame == frame; ++next) {
      open.push_back({next->boxes, ++tracks.ids, commonest_label(*next)});
    }
    for (Cursor& cursor : open) {
      const Sighting* ahead = cursor.left.data();
      const bool seen = ahead->frame == frame;
      const Box box = seen ? ahead->detection.box : box_between(ahead[-1], *ahead, frame);
      tracks.boxes.push_back({frame, cursor.id, box, cursor.label});
      tracks.filled += seen ? 0 : 1;
      cursor.left = cursor.left.subspan(seen ? 1 : 0);
    }
    std::erase_if(open, [](const Cursor& cursor) { return cursor.left.empty(); });
  }
}

}  // namespace

TrackBuilder::TrackBuilder(const TrackOptions& options)
    : options_(options),
      tracker_(options.max_gap, options.online ? options.max_gap : kFirstPassGapSteps) {}

std::span<const TrackedBox> TrackBuilder::add(int frame, std::span<const Detection> detections) {
  if (detections.size() > kMaxBoxesInFrame) {
    throw InputError("frame {} has {} boxes, and the limit is {}; drop weak ones with --min-score",
                     frame, detections.size(), kMaxBoxesInFrame);
  }
  sorted_.clear();
  std::ranges::copy_if(detections, std::back_inserter(sorted_), [](const Detection& each) {
    return each.box.width() >= kLeastSide && each.box.height() >= kLeastSide;
  });
  std::ranges::sort(sorted_, {}, left_to_right);
  tracks_.empty += detections.size() - sorted_.size();
  ++tracks_.frames;

  const std::size_t before = tracks_.boxes.size();
  const std::span<const Tracker::Match> matches = tracker_.advance(frame, sorted_);
  options_.online ? report(frame, matches) : record(frame, matches);
  const std::span added = std::span(tracks_.boxes).subspan(before);
  std::ranges::sort(added, {}, &TrackedBox::id);
  return added;
}

void TrackBuilder::report(int frame, std::span<const Tracker::Match> matches) {
  for (std::size_t at = 0; at < matches.size(); ++at) {
    const Tracker::Match& match = matches[at];
    if (match.boxes == 1) ids_.push_back(0);
    const bool believed = options_.min_length > 0
                              ? match.boxes >= options_.min_length
                              : match.trusted || tracks_.frames <= kOpeningFrames;
    if (!believed) {
      ++tracks_.dropped;
      continue;
    }
    int& id = ids_[match.track];
    if (id == 0) id = ++tracks_.ids;
    tracks_.boxes.push_back({frame, id, sorted_[at].box, sorted_[at].label});
  }
}

void TrackBuilder::record(int frame, std::span<const Tracker::Match> matches) {
  for (std::size_t at = 0; at < matches.size(); ++at) {
    if (matches[at].boxes == 1) pieces_.push_back({.suspect = matches[at].suspect});
    pieces_[matches[at].track].boxes.push_back({frame, sorted_[at]});
  }
}

Tracks TrackBuilder::finish() {
  if (options_.online) return std::move(tracks_);
  const Timing timing{tracker_.noise(), tracker_.frames_per_step(), options_.max_gap};
  std::vector<Path> paths = join_paths(std::move(pieces_), timing);
  std::erase_if(paths, [&](const Path& path) {
    const bool kept = options_.min_length > 0
                          ? std::ssize(path.boxes) >= options_.min_length
                          : is_object(path, tracker_.credibility(), tracks_.frames);
    tracks_.dropped += kept ? 0 : path.boxes.size();
    return !kept;
  });
  if (options_.smooth) {
    for (Path& path : paths) smooth(path.boxes, timing);
  }
  write_out(paths, tracks_);
  return std::move(tracks_);
}

Tracks track(std::vector<Sighting> sightings, const TrackOptions& options,
             const std::atomic<bool>* interrupt) {
  if (!std::ranges::is_sorted(sightings, {}, &Sighting::frame)) {
    std::ranges::sort(sightings, {}, &Sighting::frame);
  }
  TrackBuilder builder(options);
  std::vector<Detection> detections;
  for (auto each = sightings.begin(); each != sightings.end();) {
    if (interrupt != nullptr && *interrupt) throw std::runtime_error("interrupted");
    const int frame = each->frame;
    detections.clear();
    for (; each != sightings.end() && each->frame == frame; ++each) {
      detections.push_back(each->detection);
    }
    builder.add(frame, detections);
  }
  sightings = std::vector<Sighting>();  // frees the memory before the tracks need it
  return builder.finish();
}

}  // namespace synapsex::vision
