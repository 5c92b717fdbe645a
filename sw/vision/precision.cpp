#include "sw/vision/precision.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

namespace synapsex::vision {
namespace {

/// Of each class in each image.
constexpr int kMostScored = 100;
constexpr int kRecallSteps = 100;

float least_overlap(int threshold) { return static_cast<float>(0.5 + 0.05 * threshold); }

}  // namespace

PrecisionTally::Guess PrecisionTally::judge(const Detection& detection,
                                            std::span<const Object> objects,
                                            std::vector<std::bitset<kThresholds>>& taken) {
  Guess guess{detection.score};
  std::array<std::size_t, kThresholds> matches{};
  std::array<float, kThresholds> overlaps{};
  for (std::size_t index = 0; index < objects.size(); ++index) {
    const Object& object = objects[index];
    if (object.label != detection.label) continue;
    const float overlap =
        object.crowd ? intersection(detection.box, object.box).area() / detection.box.area()
                     : iou(detection.box, object.box);
    for (int at = 0; at < kThresholds && overlap >= least_overlap(at); ++at) {
      if (object.crowd) {
        guess.ignored.set(at);
      } else if (!taken[index][at] && overlap >= overlaps[at]) {
        guess.right.set(at);
        matches[at] = index;
        overlaps[at] = overlap;
      }
    }
  }
  for (int at = 0; at < kThresholds; ++at) {
    if (guess.right[at]) taken[matches[at]].set(at);
  }
  guess.ignored &= ~guess.right;
  return guess;
}

void PrecisionTally::add(std::span<const Detection> detections, std::span<const Object> objects) {
  for (const Object& object : objects) classes_.at(object.label).objects += object.crowd ? 0 : 1;
  std::vector<Detection> ranked(detections.begin(), detections.end());
  std::ranges::stable_sort(ranked, std::greater(), &Detection::score);
  std::vector<std::bitset<kThresholds>> taken(objects.size());
  std::vector<int> scored(classes_.size());
  for (const Detection& detection : ranked) {
    if (++scored.at(detection.label) > kMostScored) continue;
    classes_[detection.label].guesses.push_back(judge(detection, objects, taken));
  }
}

std::vector<double> PrecisionTally::curve(const Class& ranked, int threshold) {
  std::vector<double> precisions(kRecallSteps + 1);
  double right = 0;
  double guessed = 0;
  int step = 0;
  for (const Guess& guess : ranked.guesses) {
    if (guess.ignored[threshold]) continue;
    ++guessed;
    if (!guess.right[threshold]) continue;
    const double recall = ++right / ranked.objects;
    // The product's rounding decides a recall that falls on a step, as it does in pycocotools.
    while (step < kRecallSteps && (step + 1) * (1.0 / kRecallSteps) <= recall) ++step;
    precisions[step] = std::max(precisions[step], right / guessed);
  }
  std::partial_sum(precisions.rbegin(), precisions.rend(), precisions.rbegin(),
                   [](double a, double b) { return std::max(a, b); });
  return precisions;
}

Precision PrecisionTally::result() const {
  Precision result;
  int present = 0;
  for (Class ranked : classes_) {
    ClassPrecision& own = result.classes.emplace_back(ClassPrecision{ranked.objects});
    if (ranked.objects == 0) continue;
    std::ranges::stable_sort(ranked.guesses, std::greater(), &Guess::score);
    for (int threshold = kThresholds - 1; threshold >= 0; --threshold) {
      own.curve = curve(ranked, threshold);
      own.ap50 = std::accumulate(own.curve.begin(), own.curve.end(), 0.0) / own.curve.size();
      own.ap += own.ap50 / kThresholds;
    }
    ++present;
    result.objects += own.objects;
    result.map50 += own.ap50;
    result.map += own.ap;
  }
  result.map50 /= std::max(present, 1);
  result.map /= std::max(present, 1);
  return result;
}

}  // namespace synapsex::vision
