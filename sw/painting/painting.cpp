#include "sw/painting/painting.hpp"

#include "sw/evolution/variation.hpp"

namespace synapsex::painting {
namespace {

using evolution::Batch;

/// A square of pixels fills a block of the batch, and lies under few bumps.
constexpr int kTile = 4;
static_assert(kTile * kTile == Batch::kBlockSamples);

std::vector<std::uint32_t> tile_order(int width, int height) {
  std::vector<std::uint32_t> order;
  std::vector<std::uint32_t> ragged;  // kept for last, so that whole tiles stay whole blocks
  for (int top = 0; top < height; top += kTile) {
    for (int left = 0; left < width; left += kTile) {
      auto& list = top + kTile <= height && left + kTile <= width ? order : ragged;
      for (int row = top; row < std::min(top + kTile, height); ++row) {
        for (int column = left; column < std::min(left + kTile, width); ++column) {
          list.push_back(row * width + column);
        }
      }
    }
  }
  order.insert(order.end(), ragged.begin(), ragged.end());
  return order;
}

std::vector<float> centres(std::span<const std::uint32_t> order, int width, int height,
                           int first_row) {
  std::vector<float> points;
  points.reserve(2 * order.size());
  for (const int pixel : order) {
    const auto point = centre(pixel % width, first_row + pixel / width, width, height);
    points.insert(points.end(), point.begin(), point.end());
  }
  return points;
}

}  // namespace

void validate(const Subject& subject) {
  evolution::require_within("the size", subject.size, 1, kMaxSize);
  evolution::require_within("the detail", subject.detail, 1, kMaxDetail);
  for (const int tolerance : subject.similarity.tolerance) {
    evolution::require_within("a tolerance", tolerance, 0, 255);
  }
}

Canvas::Canvas(const Bumps& bumps, int width, int height, int first_row, int rows)
    : order_(tile_order(width, rows)),
      batch_(bumps, centres(order_, width, height, first_row), 2) {}

Pixels Canvas::paint(const evolution::Network& network) const {
  Pixels pixels(order_.size() * kChannels);
  Batch::Workspace workspace;
  for (std::size_t part = 0; part < batch_.parts(); ++part) {
    const evolution::Values values = batch_.evaluate(network, part, workspace);
    Colours().convert(values);
    for (std::size_t at = 0; at < values.samples; ++at) {
      const std::size_t pixel = order_[part * Batch::kPartSamples + at];
      for (int channel = 0; channel < kChannels; ++channel) {
        pixels[pixel * kChannels + channel] = static_cast<std::uint8_t>(values[channel][at]);
      }
    }
  }
  return pixels;
}

Painting::Painting(const Subject& subject)
    : similarity_(subject.similarity),
      bumps_(subject.detail, subject.size),
      canvas_(bumps_, subject.size, subject.size, 0, subject.size),
      target_(planes(subject.target)) {}

void Painting::judge(evolution::Trial& trial) const {
  const std::size_t pixels = canvas_.order().size();
  double similar = 0;
  double closeness = 0;
  for (std::size_t part = 0; part < canvas_.batch().parts(); ++part) {
    const Match match = compare(trial.evaluate(canvas_.batch(), part),
                                &target_[part * Batch::kPartSamples], pixels, similarity_);
    similar += match.similar;
    closeness += match.closeness;
    trial.score = {similar / pixels, closeness / pixels};
  }
}

Pixels Painting::paint(const evolution::Network& network, int width, int height,
                       int threads) const {
  const std::ptrdiff_t row_bytes = std::ptrdiff_t{kChannels} * width;
  Pixels pixels(row_bytes * height);
  nn::Team(threads).each(ceil_div(height, kTile), [&](int band) {
    const int row = band * kTile;
    const Canvas canvas(bumps_, width, height, row, std::min(kTile, height - row));
    std::ranges::copy(canvas.paint(network), pixels.begin() + row * row_bytes);
  });
  return pixels;
}

double Painting::fitness(const Pixels& picture) const {
  const std::size_t pixels = canvas_.order().size();
  std::vector<float> values = planes(picture);
  const Match match = compare({values.data(), pixels, pixels}, target_.data(), pixels, similarity_);
  return static_cast<double>(match.similar) / pixels;
}

std::vector<float> Painting::planes(const Pixels& picture) const {
  std::vector<float> planes;
  for (int channel = 0; channel < kChannels; ++channel) {
    for (const std::uint32_t pixel : canvas_.order()) {
      planes.push_back(picture.at(pixel * kChannels + channel));
    }
  }
  return planes;
}

}  // namespace synapsex::painting
