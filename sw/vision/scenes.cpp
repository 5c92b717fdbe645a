#include "sw/vision/scenes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "sw/vision/letterbox.hpp"

namespace synapsex::vision {
namespace {

constexpr int kChannels = 3;
constexpr float kMosaicChance = 0.5F;
/// The most by which the logarithm of each changes.
constexpr float kZoom = 0.3F;
constexpr float kSqueeze = 0.08F;
constexpr float kContrast = 0.3F;
constexpr float kTint = 0.06F;
constexpr float kBrightness = 25;
/// A whole picture moves by up to this share of the input, beyond what its size allows.
constexpr float kShift = 0.08F;
constexpr float kLeastVisible = 0.4F;
constexpr int kWeightOne = 256;

/// One axis of a picture's place in the scene.
struct Span {
  float start;
  float length;
  bool mirrored;

  [[nodiscard]] float place(float fraction) const {
    return start + length * (mirrored ? 1 - fraction : fraction);
  }
};

/// Covers `low` to `high` as far as its length allows, give or take `slack`.
Span draw_span(float low, float high, float length, float slack, bool mirrored, Random& random) {
  const float flush = high - length;
  return {random.uniform(std::min(low, flush) - slack, std::max(low, flush) + slack), length,
          mirrored};
}

/// The two neighbours that one of the scene's pixels lies between, along one axis.
struct Tap {
  int at;  ///< in the scene
  int first;
  int second;
  int weight;  ///< of the second
};

std::vector<Tap> taps_of(const Span& span, float low, float high, int pixels, int stride) {
  std::vector<Tap> taps;
  for (int at = static_cast<int>(low); at < static_cast<int>(high); ++at) {
    const float fraction = (at + 0.5F - span.start) / span.length;
    if (fraction < 0 || fraction > 1) continue;
    const float source =
        std::clamp((span.mirrored ? 1 - fraction : fraction) * pixels - 0.5F, 0.0F, pixels - 1.0F);
    const int first = static_cast<int>(source);
    taps.push_back({at, first * stride, std::min(first + 1, pixels - 1) * stride,
                    static_cast<int>((source - first) * kWeightOne)});
  }
  return taps;
}

using Palette = std::array<std::array<std::uint8_t, 256>, kChannels>;

Palette draw_palette(Random& random) {
  const float contrast = std::exp(random.uniform(-kContrast, kContrast));
  const float middle = 128 + random.uniform(-kBrightness, kBrightness);
  Palette palette;
  for (auto& channel : palette) {
    const float tint = std::exp(random.uniform(-kTint, kTint));
    for (int value = 0; value < 256; ++value) {
      channel[value] = static_cast<std::uint8_t>(
          std::clamp(((value - 128) * contrast + middle) * tint + 0.5F, 0.0F, 255.0F));
    }
  }
  return palette;
}

class Scene {
 public:
  Scene(nn::Shape shape, Flips flips, Random& random, std::span<std::uint8_t> pixels)
      : shape_(shape), flips_(flips), random_(random), pixels_(pixels) {
    std::ranges::fill(pixels, kPadding);
  }

  /// `region` is in whole pixels.
  void paste(const Example& example, const Box& region, float shift) {
    const nn::Shape source = example.picture.shape;
    const float zoom = std::exp(random_.uniform(-kZoom, kZoom));
    const float squeeze = std::exp(random_.uniform(-kSqueeze, kSqueeze));
    const bool mirrored = flips_ != Flips::kNone && random_.chance(0.5F);
    const bool upside_down = flips_ == Flips::kBoth && random_.chance(0.5F);
    const Span x = draw_span(region.x1, region.x2, source.width * zoom * squeeze,
                             shift * shape_.width, mirrored, random_);
    const Span y = draw_span(region.y1, region.y2, source.height * zoom / squeeze,
                             shift * shape_.height, upside_down, random_);
    paint(example.picture, taps_of(x, region.x1, region.x2, source.width, kChannels),
          taps_of(y, region.y1, region.y2, source.height, source.width * kChannels));
    for (const auto& [box, label, crowd] : example.objects) {
      const auto [left, right] = std::minmax({x.place(box.x1), x.place(box.x2)});
      const auto [top, bottom] = std::minmax({y.place(box.y1), y.place(box.y2)});
      const Box whole{left, top, right, bottom};
      const Box seen = intersection(whole, region);
      if (seen.area() <= 0) continue;
      objects_.push_back({seen.scaled(1.0F / shape_.width, 1.0F / shape_.height), label,
                          crowd || seen.area() < kLeastVisible * whole.area()});
    }
  }

  std::vector<Object> take_objects() { return std::move(objects_); }

 private:
  void paint(const data::Picture& picture, const std::vector<Tap>& columns,
             const std::vector<Tap>& rows) {
    const Palette palette = draw_palette(random_);
    std::vector<std::uint16_t> line(std::size_t{1} * picture.shape.width * kChannels);
    for (const Tap row : rows) {
      const std::uint8_t* above = &picture.pixels[row.first];
      const std::uint8_t* below = &picture.pixels[row.second];
      for (std::size_t at = 0; at < line.size(); ++at) {
        line[at] = above[at] * (kWeightOne - row.weight) + below[at] * row.weight;
      }
      const std::uint16_t* blended = line.data();
      std::uint8_t* out = &pixels_[std::size_t{1} * row.at * shape_.width * kChannels];
      for (const Tap column : columns) {
        for (int channel = 0; channel < kChannels; ++channel) {
          const unsigned sum = blended[column.first + channel] * (kWeightOne - column.weight) +
                               blended[column.second + channel] * column.weight;
          out[column.at * kChannels + channel] =
              palette[channel][(sum + kWeightOne * kWeightOne / 2) / (kWeightOne * kWeightOne)];
        }
      }
    }
  }

  nn::Shape shape_;
  Flips flips_;
  Random& random_;
  std::span<std::uint8_t> pixels_;
  std::vector<Object> objects_;
};

}  // namespace

std::vector<Object> compose_scene(std::span<const Example> examples, std::size_t first,
                                  nn::Shape shape, Flips flips, Random& random,
                                  std::span<std::uint8_t> pixels) {
  Scene scene(shape, flips, random, pixels);
  const auto width = static_cast<float>(shape.width);
  const auto height = static_cast<float>(shape.height);
  if (!random.chance(kMosaicChance)) {
    scene.paste(examples[first], {0, 0, width, height}, kShift);
    return scene.take_objects();
  }
  const float x = std::round(width * random.uniform(0.25F, 0.75F));
  const float y = std::round(height * random.uniform(0.25F, 0.75F));
  for (const Box& region :
       {Box{0, 0, x, y}, Box{x, 0, width, y}, Box{0, y, x, height}, Box{x, y, width, height}}) {
    scene.paste(examples[std::exchange(first, random.below(examples.size()))], region, 0);
  }
  return scene.take_objects();
}

}  // namespace synapsex::vision
