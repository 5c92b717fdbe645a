#pragma once

#include <algorithm>

namespace synapsex::vision {

/// Corners, from the top left of the picture. Pixel n spans n to n + 1.
struct Box {
  float x1 = 0;
  float y1 = 0;
  float x2 = 0;
  float y2 = 0;

  static Box around(float x, float y, float width, float height) {
    return {x - width / 2, y - height / 2, x + width / 2, y + height / 2};
  }

  [[nodiscard]] float width() const { return x2 - x1; }
  [[nodiscard]] float height() const { return y2 - y1; }
  [[nodiscard]] float centre_x() const { return (x1 + x2) / 2; }
  [[nodiscard]] float centre_y() const { return (y1 + y2) / 2; }
  /// 0 if a side is negative.
  [[nodiscard]] float area() const { return std::max(width(), 0.0F) * std::max(height(), 0.0F); }
  [[nodiscard]] Box scaled(float x, float y) const { return {x1 * x, y1 * y, x2 * x, y2 * y}; }
  bool operator==(const Box&) const = default;
};

/// It has no area if they do not overlap.
inline Box intersection(const Box& a, const Box& b) {
  return {std::max(a.x1, b.x1), std::max(a.y1, b.y1), std::min(a.x2, b.x2), std::min(a.y2, b.y2)};
}

/// Intersection over union.
inline float iou(const Box& a, const Box& b) {
  const float shared = intersection(a, b).area();
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

struct Detection {
  Box box;
  float score = 1;
  int label = 0;  ///< index of its class

  bool operator==(const Detection&) const = default;
};

}  // namespace synapsex::vision
