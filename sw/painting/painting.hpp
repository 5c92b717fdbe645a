// Mimicking a picture, as a problem for sw/evolution.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sw/evolution/trial.hpp"
#include "sw/painting/colour.hpp"
#include "sw/painting/features.hpp"

namespace synapsex::painting {

inline constexpr int kMaxSize = 1024;

/// RGB bytes in row, column, channel order.
using Pixels = std::vector<std::uint8_t>;

struct Subject {
  int size = 64;  ///< the target is this wide and high
  int detail = 32;
  Similarity similarity;
  Pixels target;

  void fields(auto& archive) { archive(size, detail, similarity, target); }
};

/// Throws InputError unless all but the target is in range.
void validate(const Subject& subject);

/// Some rows of a picture, with their features worked out.
class Canvas {
 public:
  Canvas(const Bumps& bumps, int width, int height, int first_row, int rows);

  [[nodiscard]] const evolution::Batch& batch() const { return batch_; }
  /// Each sample's pixel, counted from the first row.
  [[nodiscard]] const std::vector<std::uint32_t>& order() const { return order_; }
  [[nodiscard]] Pixels paint(const evolution::Network& network) const;

 private:
  std::vector<std::uint32_t> order_;
  evolution::Batch batch_;
};

/// The fitness is the share of similar pixels.
class Painting final : public evolution::Fitness {
 public:
  explicit Painting(const Subject& subject);

  [[nodiscard]] evolution::Problem problem() const { return {bumps_, colours_, *this}; }
  void judge(evolution::Trial& trial) const override;

  /// At the target's size.
  [[nodiscard]] Pixels paint(const evolution::Network& network) const {
    return canvas_.paint(network);
  }
  [[nodiscard]] Pixels paint(const evolution::Network& network, int width, int height,
                             int threads = 1) const;
  /// Of any picture of the target's size.
  [[nodiscard]] double fitness(const Pixels& picture) const;
  [[nodiscard]] const Bumps& bumps() const { return bumps_; }

 private:
  [[nodiscard]] std::vector<float> planes(const Pixels& picture) const;

  Similarity similarity_;
  Bumps bumps_;
  Colours colours_;
  Canvas canvas_;
  std::vector<float> target_;  ///< [channel][sample]
};

/// The centre of a pixel, as the observation that Bumps takes.
inline std::array<float, 2> centre(int column, int row, int width, int height) {
  return {(column + 0.5F) / width, (row + 0.5F) / height};
}

}  // namespace synapsex::painting
