// A network's outputs as colours, and how alike two colours are.
#pragma once

#include <array>
#include <cstdint>

#include "sw/evolution/problem.hpp"

namespace synapsex::painting {

inline constexpr int kChannels = 3;
/// An output of -1 is a byte of 0, and 1 is 255.
inline constexpr float kHalfScale = 127.5F;

/// Gives red, green and blue, as whole numbers from 0 to 255.
class Colours final : public evolution::Output {
 public:
  [[nodiscard]] int width() const override { return kChannels; }
  void convert(evolution::Values values) const override;
};

enum class ColourSpace { kRgb, kHls };

/// Two colours are similar if no channel differs by more than its tolerance. Hue is in degrees
/// and wraps; the other channels run from 0 to 255.
struct Similarity {
  ColourSpace space = ColourSpace::kRgb;
  std::array<int, kChannels> tolerance{32, 32, 32};

  bool operator==(const Similarity&) const = default;
};

struct Match {
  float similar = 0;    ///< pixels
  float closeness = 0;  ///< up to 1 for each pixel, falling smoothly with its distance
};

/// Both hold RGB, and as many samples as `painted` has.
Match compare(evolution::Values painted, const float* target, std::size_t target_stride,
              const Similarity& similarity);

}  // namespace synapsex::painting
