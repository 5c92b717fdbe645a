// What the network's output means. Each cell of its grid has four values for the distances from the
// cell's centre to a box's left, top, right and bottom, and then a logit for each class.
#pragma once

#include <span>
#include <vector>

#include "models/nn/frozen.hpp"
#include "sw/vision/labels.hpp"

namespace synapsex::vision {

inline constexpr int kBoxValues = 4;
/// Input pixels for each cell.
inline constexpr int kStride = 8;
/// What int8 covers. Calibration would spend most of its steps on the logits of the background.
inline constexpr nn::Range kOutputRange{-8, 8};

struct Decoding {
  float min_score = 0.01F;
  float max_overlap = 0.5F;
  std::size_t max_boxes = 300;
};

/// The best boxes first, in fractions of `content`, which is the picture's part of the input.
std::vector<Detection> decode(nn::Shape grid, std::span<const float> values, nn::Shape content,
                              const Decoding& decoding);

struct Loss {
  double classes = 0;
  double boxes = 0;
  double objects = 0;  ///< how many the sums are over

  Loss& operator+=(const Loss& other);
  /// For one object.
  [[nodiscard]] Loss mean() const;
  [[nodiscard]] double total() const { return classes + boxes; }
};

/// What one cell should learn.
struct Target {
  int object = -1;  ///< none
  float score = 0;
  float box_weight = 0;
};

/// `objects` are in fractions of the input. A cell goes to the object whose centre it is nearest,
/// for that object's size; the better its box is already, the higher it should score.
std::vector<Target> assign(nn::Shape grid, std::span<const float> values,
                           std::span<const Object> objects);

/// Cross-entropy for the scores, and -ln IoU for the boxes. Writes the gradient of the total.
Loss measure_loss(nn::Shape grid, std::span<const float> values, std::span<const Object> objects,
                  std::span<const Target> targets, std::span<float> gradient);

}  // namespace synapsex::vision
