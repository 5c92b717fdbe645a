// Detections in, tracks out. docs/tracking.md describes the method.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "sw/vision/tracker.hpp"

namespace synapsex::vision {

inline constexpr std::size_t kMaxBoxesInFrame = 5'000;
inline constexpr std::size_t kMaxTrackedBoxes = 200'000'000;
/// A box with a shorter side counts as having no area.
inline constexpr float kLeastSide = 1e-6F;

struct Sighting {
  int frame = 0;  ///< from 0 up
  Detection detection;

  bool operator==(const Sighting&) const = default;
};

/// One object's boxes, in frame order.
struct Path {
  std::vector<Sighting> boxes;
  bool suspect = false;  ///< see Tracker::Match
};

struct TrackedBox {
  int frame = 0;
  int id = 0;  ///< from 1, in order of appearance
  Box box;
  int label = 0;

  bool operator==(const TrackedBox&) const = default;
};

struct TrackOptions {
  bool online = false;  ///< use no future frames
  int max_gap = 50;     ///< frames for which an object may be missed and keep its id
  int min_length = 0;   ///< boxes that a track needs; 0 judges by the scores and the false alarms
  bool smooth = true;
};

struct Tracks {
  std::vector<TrackedBox> boxes;  ///< sorted by frame, then id
  int ids = 0;
  std::size_t frames = 0;   ///< that were given
  std::size_t empty = 0;    ///< detections left out because they have no area
  std::size_t dropped = 0;  ///< detections left out as false alarms
  std::size_t filled = 0;   ///< boxes made up for gaps
};

/// Takes a sequence frame by frame. No result depends on the order of the boxes in a frame.
class TrackBuilder {
 public:
  explicit TrackBuilder(const TrackOptions& options = {});

  /// Frames must rise. Returns the frame's tracks if the options say `online`, and else nothing.
  /// Throws InputError if the frame has too many boxes.
  std::span<const TrackedBox> add(int frame, std::span<const Detection> detections);
  /// Call it once.
  Tracks finish();

 private:
  void report(int frame, std::span<const Tracker::Match> matches);
  void record(int frame, std::span<const Tracker::Match> matches);

  TrackOptions options_;
  Tracker tracker_;
  Tracks tracks_;
  std::vector<Detection> sorted_;
  std::vector<int> ids_;      ///< online: of each track, or 0
  std::vector<Path> pieces_;  ///< otherwise: one for each track
};

/// The sightings may be in any order. Once `interrupt` is set, std::runtime_error is thrown.
Tracks track(std::vector<Sighting> sightings, const TrackOptions& options = {},
             const std::atomic<bool>* interrupt = nullptr);

}  // namespace synapsex::vision
