#include "models/nn/augment.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace synapsex::nn {
namespace {

/// Coordinates are in 65,536ths of a pixel.
constexpr int kFractionBits = 16;
constexpr float kOne = 1 << kFractionBits;

/// The two pixels on either side of a coordinate, and the second one's weight in 256ths.
struct Neighbours {
  Neighbours(long coordinate, int size) {
    const long inside = std::clamp(coordinate, 0L, long{size - 1} << kFractionBits);
    first = inside >> kFractionBits;
    second = std::min(first + 1, size - 1);
    weight = inside >> (kFractionBits - 8) & 255;
  }
  [[nodiscard]] int blend(int a, int b) const { return a * (256 - weight) + b * weight; }

  int first;
  int second;
  int weight;
};

}  // namespace

Warp draw_warp(const Augmentation& limits, Random& random) {
  return {.flip = limits.flip && random.chance(0.5F),
          .degrees = random.uniform(-limits.degrees, limits.degrees),
          .right = random.between(-limits.shift, limits.shift),
          .down = random.between(-limits.shift, limits.shift)};
}

void apply_warp(const Warp& warp, Shape shape, std::span<const std::uint8_t> image,
                std::span<std::uint8_t> out) {
  if (!warp.flip && warp.degrees == 0 && warp.right == 0 && warp.down == 0) {
    std::ranges::copy(image, out.begin());
    return;
  }
  const double radians = warp.degrees * std::numbers::pi / 180;
  const long cosine = std::lround(std::cos(radians) * kOne);
  const long sine = std::lround(std::sin(radians) * kOne);
  const long mirror = warp.flip ? -1 : 1;
  const double centre_x = (shape.width - 1) / 2.0;
  const double centre_y = (shape.height - 1) / 2.0;
  const int row_bytes = shape.width * shape.channels;
  std::uint8_t* pixel = out.data();
  for (int row = 0; row < shape.height; ++row) {
    // Each output pixel looks back to where it came from.
    const double dx = -warp.right - centre_x;
    const double dy = row - warp.down - centre_y;
    long x = std::lround(centre_x * kOne + mirror * (cosine * dx + sine * dy));
    long y = std::lround(centre_y * kOne - sine * dx + cosine * dy);
    for (int column = 0; column < shape.width; ++column, x += mirror * cosine, y -= sine) {
      const Neighbours across(x, shape.width);
      const Neighbours down(y, shape.height);
      const std::uint8_t* upper = &image[down.first * row_bytes];
      const std::uint8_t* lower = &image[down.second * row_bytes];
      for (int channel = 0; channel < shape.channels; ++channel) {
        const int left = across.first * shape.channels + channel;
        const int right = across.second * shape.channels + channel;
        const int blended = down.blend(across.blend(upper[left], upper[right]),
                                       across.blend(lower[left], lower[right]));
        *pixel++ = (blended + (1 << 15)) >> 16;
      }
    }
  }
}

}  // namespace synapsex::nn
