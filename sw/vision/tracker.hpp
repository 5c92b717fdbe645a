#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "sw/vision/assignment.hpp"
#include "sw/vision/motion.hpp"

namespace synapsex::vision {

/// Detectors disagree about a box's class now and then, so a change lowers the odds by this factor
/// and is not forbidden.
inline constexpr float kOddsOfAnotherClass = 0.05F;

/// Tells objects from a detector's false alarms, whatever the scale of its scores.
class Credibility {
 public:
  void add_score(float score);
  /// Counts a track that ended almost as soon as it began.
  void add_stray() { ++strays_; }

  /// What one box adds to a track's evidence, from 0 to 1.
  [[nodiscard]] float weight(float score) const;
  /// From 0, if the detector has shown no false alarms, to 1. A suspect track gets 1.
  [[nodiscard]] float doubt(bool suspect) const;

 private:
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  double least_ = 0;
  float first_ = 0;
  bool varies_ = false;
  std::int64_t strays_ = 0;
};

/// Gives each box of a frame to a track, from that frame and the earlier ones alone.
class Tracker {
 public:
  /// A track with fewer boxes is a stray.
  static constexpr int kLeastBoxes = 3;

  struct Match {
    int track = 0;         ///< from 0, in the order in which they began
    int boxes = 0;         ///< that the track has had, with this one
    bool trusted = false;  ///< it has enough evidence not to be a false alarm
    bool suspect = false;  ///< it began on a trusted track's box, as a duplicate would
  };

  /// A track ends when it has been missed for more than `max_gap` frames, or `max_gap_steps` steps.
  explicit Tracker(int max_gap, int max_gap_steps = std::numeric_limits<int>::max())
      : max_gap_(max_gap), max_gap_steps_(max_gap_steps) {}

  /// One match for each box, valid until the next call. Frames must rise, and may be left out. The
  /// boxes must have an area, and be sorted by the x of their centres.
  std::span<const Match> advance(int frame, std::span<const Detection> detections);

  /// The fewest frames between two calls so far: 5 if only every fifth frame has boxes.
  [[nodiscard]] int frames_per_step() const { return frames_per_step_; }
  [[nodiscard]] const Noise& noise() const { return noise_; }
  [[nodiscard]] const Credibility& credibility() const { return credibility_; }

 private:
  struct Track {
    Motion motion;
    Match match;
    int last_frame = 0;
    int label = 0;
    float evidence = 0;
    Axes trend{};
  };

  [[nodiscard]] float steps(int frames) const {
    return static_cast<float>(frames) / static_cast<float>(frames_per_step_);
  }
  void move_to(int frame);
  void offer_boxes(const Track& track, std::span<const Detection> detections);
  [[nodiscard]] bool lies_on_trusted(const Box& box, std::span<const Detection> detections) const;
  void correct(Track& track, const Measurement& seen);

  int max_gap_;
  int max_gap_steps_;
  int frame_ = -1;
  int frames_per_step_ = std::numeric_limits<int>::max();
  int begun_ = 0;
  Noise noise_;
  Credibility credibility_;
  std::vector<Track> tracks_;
  std::vector<Measurement> measurements_;
  std::vector<Match> matches_;
  Assignment assignment_;
};

}  // namespace synapsex::vision
