#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "models/nn/graph.hpp"

namespace synapsex::nn {

/// Labelled images of one shape, as bytes in row, column, channel order.
struct ImageSet {
  Shape shape;
  std::vector<std::uint8_t> pixels;
  std::vector<int> labels;  ///< indices into `class_names`
  std::vector<std::string> class_names;

  [[nodiscard]] int count() const { return static_cast<int>(labels.size()); }
  [[nodiscard]] std::span<const std::uint8_t> image(int index) const {
    const std::size_t size = shape.size();
    return std::span(pixels).subspan(index * size, size);
  }
};

/// Indices of images.
struct Split {
  std::vector<int> training;
  std::vector<int> validation;
};

/// Holds out `share` of each class, and at least one image on each side. Throws InputError, naming
/// the class, if it has fewer than two images.
Split stratified_split(const ImageSet& images, float share, std::uint64_t seed);

/// The same, unless there is a `validation` set: then all of each set, by its own indices.
Split split_images(const ImageSet& images, const ImageSet* validation, float share,
                   std::uint64_t seed);

}  // namespace synapsex::nn
