#include "sw/vision/head.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "sw/vision/suppress.hpp"

namespace synapsex::vision {
namespace {

/// A distance is kUsualDistance * exp(value / kGain) cells. Over kOutputRange that is 1 to 690
/// pixels, in steps of 2.5%. Stored detectors depend on both.
constexpr float kUsualDistance = 3.5F;
constexpr float kGain = 2.5F;
/// Keeps the exponential finite while training finds its feet.
constexpr float kLargestValue = 20;

/// The deviation of an object's bell of cells: a share of its size, and the least in cells.
constexpr float kSpread = 0.15F;
constexpr float kLeastSpread = 0.4F;
constexpr float kLeastCloseness = 0.05F;
/// For an object so small that it misses its cell's centre.
constexpr float kLeastDistance = 0.15F;
constexpr float kBoxWeight = 3;
/// Below this, a cell of background has nothing left to learn.
constexpr float kSettledLogit = -14;

/// Left, top, right and bottom, in cells.
using Distances = std::array<float, kBoxValues>;

struct Point {
  float x;
  float y;
};

Point centre_of(int cell, nn::Shape grid) {
  const int row = cell / grid.width;
  return {cell % grid.width + 0.5F, row + 0.5F};
}

float sigmoid(float logit) { return 1 / (1 + std::exp(-logit)); }

/// The least cross-entropy that a soft target allows. Less this, a perfect score has no loss.
float entropy(float score) {
  if (score <= 0 || score >= 1) return 0;
  return -score * std::log(score) - (1 - score) * std::log(1 - score);
}

Distances predicted(const float* values) {
  Distances distances;
  std::transform(values, values + kBoxValues, distances.begin(), [](float value) {
    return kUsualDistance * std::exp(std::clamp(value, -kLargestValue, kLargestValue) / kGain);
  });
  return distances;
}

Box box_at(Point centre, const Distances& d) {
  return {centre.x - d[0], centre.y - d[1], centre.x + d[2], centre.y + d[3]};
}

Box in_cells(const Object& object, nn::Shape grid) {
  return object.box.scaled(grid.width, grid.height);
}

Distances wanted(Point centre, const Box& box) {
  Distances distances{centre.x - box.x1, centre.y - box.y1, box.x2 - centre.x, box.y2 - centre.y};
  for (float& distance : distances) distance = std::max(distance, kLeastDistance);
  return distances;
}

/// Returns -ln IoU, and writes `weight` times its gradient for the four values.
float box_loss(const Distances& own, const Distances& truth, float weight, float* gradient) {
  std::array<float, 2> size{};  // width, height
  std::array<float, 2> shared{};
  for (int side = 0; side < kBoxValues; ++side) {
    size[side % 2] += own[side];
    shared[side % 2] += std::min(own[side], truth[side]);
  }
  const float both = shared[0] * shared[1];
  const float either = size[0] * size[1] + (truth[0] + truth[2]) * (truth[1] + truth[3]) - both;
  for (int side = 0; side < kBoxValues; ++side) {
    const float both_slope = own[side] < truth[side] ? shared[1 - side % 2] : 0;
    const float either_slope = size[1 - side % 2] - both_slope;
    gradient[side] = weight * (either_slope / either - both_slope / both) * own[side] / kGain;
  }
  return std::log(either / both);
}

/// Calls `visit(cell)` for each cell whose centre is in the box.
template <typename Visit>
void each_cell_in(const Box& box, nn::Shape grid, const Visit& visit) {
  const auto index = [](float edge, int cells) {
    return std::clamp(static_cast<int>(std::lround(edge)), 0, cells);
  };
  for (int row = index(box.y1, grid.height); row < index(box.y2, grid.height); ++row) {
    for (int column = index(box.x1, grid.width); column < index(box.x2, grid.width); ++column) {
      visit(row * grid.width + column);
    }
  }
}

/// Gives each cell its object, and as `score` how close it is: 1 for the object's nearest cell.
std::vector<Target> share_out_cells(nn::Shape grid, std::span<const Object> objects) {
  std::vector<Target> targets(grid.positions());
  for (int index = 0; index < std::ssize(objects); ++index) {
    if (objects[index].crowd) continue;
    const Box box = in_cells(objects[index], grid);
    const auto remoteness = [&](int cell) {
      const Point at = centre_of(cell, grid);
      const float x = (at.x - box.centre_x()) / std::max(kSpread * box.width(), kLeastSpread);
      const float y = (at.y - box.centre_y()) / std::max(kSpread * box.height(), kLeastSpread);
      return (x * x + y * y) / 2;
    };
    const int nearest = std::min(static_cast<int>(box.centre_y()), grid.height - 1) * grid.width +
                        std::min(static_cast<int>(box.centre_x()), grid.width - 1);
    const auto claim = [&](int cell) {
      const float closeness = std::exp(remoteness(nearest) - remoteness(cell));
      Target& target = targets[cell];
      if (closeness < std::max(kLeastCloseness, target.score)) return;
      // Of two objects with one centre, the larger has other cells to fall back on.
      if (closeness > target.score ||
          objects[index].box.area() < objects[target.object].box.area()) {
        target = {index, closeness};
      }
    };
    claim(nearest);
    each_cell_in(box, grid, claim);
  }
  return targets;
}

}  // namespace

std::vector<Detection> decode(nn::Shape grid, std::span<const float> values, nn::Shape content,
                              const Decoding& decoding) {
  const float least = std::log(decoding.min_score / (1 - decoding.min_score));
  std::vector<Detection> found;
  for (int cell = 0; cell < grid.positions(); ++cell) {
    const float* own = &values[std::size_t{1} * cell * grid.channels];
    for (int label = 0; label < grid.channels - kBoxValues; ++label) {
      if (!(own[kBoxValues + label] >= least)) continue;
      const Box box =
          intersection(box_at(centre_of(cell, grid), predicted(own))
                           .scaled(1.0F * kStride / content.width, 1.0F * kStride / content.height),
                       {0, 0, 1, 1});
      if (box.area() > 0) found.push_back({box, sigmoid(own[kBoxValues + label]), label});
    }
  }
  return suppress_overlaps(std::move(found), decoding.max_overlap, decoding.max_boxes);
}

Loss& Loss::operator+=(const Loss& other) {
  return *this = {classes + other.classes, boxes + other.boxes, objects + other.objects};
}

Loss Loss::mean() const {
  const double count = std::max(objects, 1.0);
  return {classes / count, boxes / count, 1};
}

std::vector<Target> assign(nn::Shape grid, std::span<const float> values,
                           std::span<const Object> objects) {
  struct Best {
    float overlap = 0;
    float score = 0;
    float closeness = 0;  ///< summed
  };
  std::vector<Target> targets = share_out_cells(grid, objects);
  std::vector<Best> bests(objects.size());
  for (int cell = 0; cell < grid.positions(); ++cell) {
    Target& target = targets[cell];
    if (target.object < 0) continue;
    const Point centre = centre_of(cell, grid);
    const float overlap =
        iou(box_at(centre, predicted(&values[std::size_t{1} * cell * grid.channels])),
            box_at(centre, wanted(centre, in_cells(objects[target.object], grid))));
    target.box_weight = target.score;
    target.score *= overlap * overlap;
    Best& best = bests[target.object];
    best = {std::max(best.overlap, overlap), std::max(best.score, target.score),
            best.closeness + target.box_weight};
  }
  for (Target& target : targets) {
    if (target.object < 0) continue;
    const Best& best = bests[target.object];
    target.score = best.score > 0 ? target.score / best.score * best.overlap : 0;
    // A large object has many cells, and would drown the small ones.
    target.box_weight *= kBoxWeight / std::sqrt(best.closeness);
  }
  return targets;
}

Loss measure_loss(nn::Shape grid, std::span<const float> values, std::span<const Object> objects,
                  std::span<const Target> targets, std::span<float> gradient) {
  const int classes = grid.channels - kBoxValues;
  Loss loss;
  std::vector<bool> ignored(values.size());
  for (const Object& object : objects) {
    loss.objects += object.crowd ? 0 : 1;
    if (!object.crowd || object.label >= classes) continue;
    each_cell_in(in_cells(object, grid), grid, [&](int cell) {
      ignored[std::size_t{1} * cell * grid.channels + kBoxValues + object.label] = true;
    });
  }
  std::ranges::fill(gradient, 0.0F);
  for (int cell = 0; cell < grid.positions(); ++cell) {
    const std::size_t first = std::size_t{1} * cell * grid.channels;
    const Target& target = targets[cell];
    int own_label = -1;
    if (target.object >= 0) {
      const Object& object = objects[target.object];
      own_label = object.label;
      loss.boxes +=
          target.box_weight * box_loss(predicted(&values[first]),
                                       wanted(centre_of(cell, grid), in_cells(object, grid)),
                                       target.box_weight, &gradient[first]);
    }
    for (int label = 0; label < classes; ++label) {
      const std::size_t at = first + kBoxValues + label;
      const float logit = values[at];
      if (label != own_label && (logit < kSettledLogit || ignored[at])) continue;
      const float score = label == own_label ? target.score : 0;
      const float odds = std::exp(-std::abs(logit));
      loss.classes += std::max(logit, 0.0F) - logit * score + std::log(1 + odds) - entropy(score);
      gradient[at] = (logit < 0 ? odds : 1) / (1 + odds) - score;
    }
  }
  return loss;
}

}  // namespace synapsex::vision
