#pragma once

#include <cstdint>
#include <span>

#include "models/base/random.hpp"
#include "models/nn/specification.hpp"

namespace synapsex::nn {

/// Mirrors an image, turns it clockwise about its centre, then moves it right and down.
struct Warp {
  bool flip = false;
  float degrees = 0;
  int right = 0;
  int down = 0;
};

Warp draw_warp(const Augmentation& limits, Random& random);

/// Interpolates linearly, and repeats the edge where the image runs out.
void apply_warp(const Warp& warp, Shape shape, std::span<const std::uint8_t> image,
                std::span<std::uint8_t> out);

}  // namespace synapsex::nn
