// Average precision as COCO defines it.
#pragma once

#include <bitset>
#include <cstddef>
#include <span>
#include <vector>

#include "sw/vision/labels.hpp"

namespace synapsex::vision {

struct ClassPrecision {
  std::size_t objects = 0;  ///< a class with none takes no part in the means
  double ap50 = 0;
  double ap = 0;              ///< the mean over IoU 0.5, 0.55, ..., 0.95
  std::vector<double> curve;  ///< at IoU 0.5, the best precision at recall 0, 0.01, ..., 1 or more
};

struct Precision {
  double map50 = 0;
  double map = 0;
  std::size_t objects = 0;
  std::vector<ClassPrecision> classes;
};

class PrecisionTally {
 public:
  explicit PrecisionTally(std::size_t classes) : classes_(classes) {}

  /// One image's boxes, all in the same units. Of equal scores, the one added first ranks higher.
  void add(std::span<const Detection> detections, std::span<const Object> objects);
  [[nodiscard]] Precision result() const;

 private:
  static constexpr int kThresholds = 10;

  struct Guess {
    float score;
    std::bitset<kThresholds> right;
    std::bitset<kThresholds> ignored;  ///< it lies in a crowd
  };
  struct Class {
    std::vector<Guess> guesses;
    std::size_t objects = 0;
  };

  static Guess judge(const Detection& detection, std::span<const Object> objects,
                     std::vector<std::bitset<kThresholds>>& taken);
  static std::vector<double> curve(const Class& ranked, int threshold);

  std::vector<Class> classes_;
};

}  // namespace synapsex::vision
