#include "sw/painting/features.hpp"

#include "sw/evolution/variation.hpp"

namespace synapsex::painting {

Bumps::Bumps(int detail, int size) : grids_{detail}, half_pixel_(0.5F / size) {
  evolution::require_within("the detail", detail, 1, kMaxDetail);
  while (grids_[0] > 1) grids_.insert(grids_.begin(), grids_[0] / 2);
  for (const int cells : grids_) width_ += (cells + 1) * (cells + 1);
}

void Bumps::convert(std::span<const float> point, std::vector<evolution::Feature>& features) const {
  const float x = std::clamp(point[0] - half_pixel_, 0.0F, 1 - 2 * half_pixel_);
  const float y = std::clamp(point[1] - half_pixel_, 0.0F, 1 - 2 * half_pixel_);
  std::size_t at = features.size();
  features.resize(at + 4 * grids_.size());
  int first = 0;
  for (const int cells : grids_) {
    const int column = std::min(static_cast<int>(x * cells), cells - 1);
    const int row = std::min(static_cast<int>(y * cells), cells - 1);
    const float across = x * cells - column;
    const float down = y * cells - row;
    const int corner = first + row * (cells + 1) + column;
    features[at++] = {corner, (1 - across) * (1 - down)};
    features[at++] = {corner + 1, across * (1 - down)};
    features[at++] = {corner + cells + 1, (1 - across) * down};
    features[at++] = {corner + cells + 2, across * down};
    first += (cells + 1) * (cells + 1);
  }
}

}  // namespace synapsex::painting
