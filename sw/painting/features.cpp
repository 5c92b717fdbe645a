#include "sw/painting/features.hpp"

#include "sw/evolution/variation.hpp"

namespace synapsex::painting {

Bumps::Bumps(int detail) : grids_{detail} {
  evolution::require_within("the detail", detail, 1, kMaxDetail);
  while (grids_[0] > 1) grids_.insert(grids_.begin(), grids_[0] / 2);
  for (const int cells : grids_) width_ += (cells + 1) * (cells + 1);
}

void Bumps::convert(std::span<const float> point, std::vector<evolution::Feature>& features) const {
  std::size_t at = features.size();
  features.resize(at + 4 * grids_.size());
  int first = 0;
  for (const int cells : grids_) {
    const int column = std::min(static_cast<int>(point[0] * cells), cells - 1);
    const int row = std::min(static_cast<int>(point[1] * cells), cells - 1);
    const float across = point[0] * cells - column;
    const float down = point[1] * cells - row;
    const int corner = first + row * (cells + 1) + column;
    features[at++] = {corner, (1 - across) * (1 - down)};
    features[at++] = {corner + 1, across * (1 - down)};
    features[at++] = {corner + cells + 1, (1 - across) * down};
    features[at++] = {corner + cells + 2, across * down};
    first += (cells + 1) * (cells + 1);
  }
}

}  // namespace synapsex::painting
