#include "sw/painting/colour.hpp"

namespace synapsex::painting {
namespace {

struct Colour {
  float first;
  float second;
  float third;
};

/// Of a whole-number RGB colour. A grey has a hue of 0.
[[gnu::always_inline]] inline Colour to_hls(float red, float green, float blue) {
  const float high = std::max(std::max(red, green), blue);
  const float low = std::min(std::min(red, green), blue);
  const float chroma = high - low;
  const float turn = high == red     ? green - blue
                     : high == green ? blue - red + 2 * chroma
                                     : red - green + 4 * chroma;
  const float room = 255 - std::abs(high + low - 255);
  return {60 * turn / std::max(chroma, 1.0F), (high + low) / 2,
          255 * chroma / std::max(room, 1.0F)};
}

// Closeness has two parts. A steep edge at the tolerance follows the fitness, and a broad slope in
// RGB leads a far colour home and keeps the picture true within the tolerance.
constexpr float kEdgeShare = 0.3F;
constexpr float kSlopeRadius = 128;

template <ColourSpace kSpace>
Match compare_in(const float* painted, std::size_t painted_stride, const float* target,
                 std::size_t target_stride, std::size_t count, std::array<int, 3> tolerance) {
  // A difference of just the tolerance must count, however it was rounded.
  constexpr float kSlack = 1.0F / 1024;
  const float first = 1 / (tolerance[0] + kSlack);
  const float second = 1 / (tolerance[1] + kSlack);
  const float third = 1 / (tolerance[2] + kSlack);
  float similar = 0;
  float closeness = 0;
#pragma omp simd reduction(+ : similar, closeness) simdlen(16)
  for (std::size_t at = 0; at < count; ++at) {
    const float* own = painted + at;
    const float* aim = target + at;
    const float red = own[0] - aim[0];
    const float green = own[painted_stride] - aim[target_stride];
    const float blue = own[2 * painted_stride] - aim[2 * target_stride];
    Colour apart{red, green, blue};
    if constexpr (kSpace == ColourSpace::kHls) {
      const Colour x = to_hls(own[0], own[painted_stride], own[2 * painted_stride]);
      const Colour y = to_hls(aim[0], aim[target_stride], aim[2 * target_stride]);
      apart = {180 - std::abs(180 - std::abs(x.first - y.first)), x.second - y.second,
               x.third - y.third};
    }
    const float worst =
        std::max(std::max(std::abs(apart.first) * first, std::abs(apart.second) * second),
                 std::abs(apart.third) * third);
    similar += worst <= 1 ? 1.0F : 0.0F;
    const float near = std::min(worst, 16.0F);
    const float square = near * near;
    const float edge = 1 + square * square * square * square;
    const float slope =
        1 + (red * red + green * green + blue * blue) * (1 / (kSlopeRadius * kSlopeRadius));
    closeness += (kEdgeShare * slope + (1 - kEdgeShare) * edge) / (slope * edge);
  }
  return {similar, closeness};
}

}  // namespace

void Colours::convert(evolution::Values values) const {
  for (int channel = 0; channel < kChannels; ++channel) {
    for (float& value : values[channel]) {
      value = std::nearbyint(kHalfScale + kHalfScale * evolution::bound(value, 1));
    }
  }
}

Match compare(evolution::Values painted, const float* target, std::size_t target_stride,
              const Similarity& similarity) {
  const auto in_space = similarity.space == ColourSpace::kRgb ? compare_in<ColourSpace::kRgb>
                                                              : compare_in<ColourSpace::kHls>;
  return in_space(painted.data, painted.stride, target, target_stride, painted.samples,
                  similarity.tolerance);
}

}  // namespace synapsex::painting
