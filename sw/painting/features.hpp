// What a painting network is told of a pixel: where it is, and nothing of the target.
#pragma once

#include <vector>

#include "sw/evolution/problem.hpp"

namespace synapsex::painting {

inline constexpr int kMaxDetail = 128;

/// Expands (x, y), each from 0 to 1, into bumps on grids of 1, 2, 4, ... `detail` cells a side. A
/// bump is 1 at its own corner of the grid and 0 at the next, so a point has four on each grid,
/// and a change to one weight is a change to one place.
class Bumps final : public evolution::Input {
 public:
  /// The grids' corners lie on the centres of a target's pixels, `size` a side. Between them, a
  /// bump's peak would never be judged, and would show as a speck in a larger picture.
  Bumps(int detail, int size);

  [[nodiscard]] int width() const override { return width_; }
  void convert(std::span<const float> point,
               std::vector<evolution::Feature>& features) const override;

 private:
  std::vector<int> grids_;  ///< cells a side, the coarsest first
  int width_ = 0;
  float half_pixel_;
};

}  // namespace synapsex::painting
