#include "sw/vision/tracker.hpp"

#include <algorithm>

namespace synapsex::vision {
namespace {

constexpr float kEvidenceToTrust = 3;
/// Scores that are missing, or all alike, vouch for no box: each is as likely weak as good.
constexpr float kWeightWithoutScore = 0.5F;
constexpr float kStraysForFullDoubt = 10;
/// A track that is not trusted yet bids this share of its gain, so it rarely takes another's box.
constexpr float kNewcomerShare = 0.3F;
constexpr float kNewcomerGapSteps = 1;

}  // namespace

void Credibility::add_score(float score) {
  if (++count_ == 1) first_ = score;
  varies_ |= score != first_;
  sum_ += score;
  squares_ += double{score} * score;
  least_ = std::min<double>(least_, score);
}

// A score is measured from 0, or from the lowest if some are negative, against the mean that
// weighs each score by itself. Neither a flood of weak boxes nor one huge score moves that much.
float Credibility::weight(float score) const {
  if (!varies_) return kWeightWithoutScore;
  const double sum = sum_ - count_ * least_;
  const double squares = squares_ - least_ * (sum_ + sum);
  if (sum <= 0 || squares <= 0) return 1;
  const auto share = static_cast<float>(std::min(1.0, (score - least_) * sum / squares));
  return std::max(share * share * share * share, share / 5);
}

float Credibility::doubt(bool suspect) const {
  return suspect ? 1 : std::min(1.0F, static_cast<float>(strays_) / kStraysForFullDoubt);
}

std::span<const Tracker::Match> Tracker::advance(int frame, std::span<const Detection> detections) {
  move_to(frame);
  measurements_.clear();
  for (const Detection& detection : detections) {
    measurements_.emplace_back(detection.box);
    credibility_.add_score(detection.score);
  }
  assignment_.start(static_cast<int>(detections.size()));
  for (const Track& track : tracks_) {
    offer_boxes(track, detections);
    assignment_.add_row();
  }

  matches_.clear();
  for (int box = 0; box < std::ssize(detections); ++box) {
    const int row = assignment_.row_of(box);
    if (row == Assignment::kNone) {
      const bool suspect = lies_on_trusted(detections[box].box, detections);
      tracks_.push_back(
          {Motion(measurements_[box], noise_), {.track = begun_++, .suspect = suspect}});
    } else {
      correct(tracks_[row], measurements_[box]);
    }
    Track& track = row == Assignment::kNone ? tracks_.back() : tracks_[row];
    track.last_frame = frame;
    track.label = detections[box].label;
    ++track.match.boxes;
    if (!track.match.trusted) {
      track.evidence += credibility_.weight(detections[box].score);
      track.match.trusted =
          track.match.boxes > 1 &&
          track.evidence >= kEvidenceToTrust * credibility_.doubt(track.match.suspect);
    }
    matches_.push_back(track.match);
  }
  return matches_;
}

void Tracker::move_to(int frame) {
  const int elapsed = frame_ < 0 ? frames_per_step_ : frame - frame_;
  frames_per_step_ = std::min(frames_per_step_, elapsed);
  frame_ = frame;
  std::erase_if(tracks_, [&](const Track& track) {
    const int missed = frame - track.last_frame - frames_per_step_;
    const float patience =
        track.match.trusted ? static_cast<float>(max_gap_steps_) : kNewcomerGapSteps;
    const bool ended = frame - track.last_frame - 1 > max_gap_ || steps(missed) > patience;
    if (ended && track.match.boxes < kLeastBoxes) credibility_.add_stray();
    return ended;
  });
  for (Track& track : tracks_) track.motion.predict(steps(elapsed), noise_);
}

void Tracker::offer_boxes(const Track& track, std::span<const Detection> detections) {
  const Motion& motion = track.motion;
  const float reach_x = motion.reach(0, noise_);
  const float reach_y = motion.reach(1, noise_);
  const float still_there = 1 / std::sqrt(steps(frame_ - track.last_frame));
  const float share = track.match.trusted ? 1 : kNewcomerShare;
  auto seen = std::ranges::partition_point(measurements_, [&](const Measurement& each) {
    return each.value[0] < motion.centre(0) - reach_x;
  });
  for (; seen != measurements_.end() && seen->value[0] <= motion.centre(0) + reach_x; ++seen) {
    if (std::abs(seen->value[1] - motion.centre(1)) > reach_y) continue;
    const auto box = static_cast<int>(seen - measurements_.begin());
    const float odds = motion.odds(*seen, noise_) * still_there *
                       (detections[box].label == track.label ? 1 : kOddsOfAnotherClass);
    if (odds > 1) assignment_.offer(box, share * std::log(odds));
  }
}

bool Tracker::lies_on_trusted(const Box& box, std::span<const Detection> detections) const {
  for (int at = 0; at < std::ssize(detections); ++at) {
    const int row = assignment_.row_of(at);
    const Box& other = detections[at].box;
    if (row != Assignment::kNone && tracks_[row].match.trusted &&
        2 * intersection(box, other).area() > std::min(box.area(), other.area())) {
      return true;
    }
  }
  return false;
}

void Tracker::correct(Track& track, const Measurement& seen) {
  const Axes errors = track.motion.correct(seen, noise_);
  const bool steady =
      track.match.boxes >= kLeastBoxes && frame_ - track.last_frame == frames_per_step_;
  if (steady) noise_.learn(errors, track.trend);
  for (int axis = 0; axis < 4; ++axis) track.trend[axis] = (track.trend[axis] + errors[axis]) / 2;
}

}  // namespace synapsex::vision
