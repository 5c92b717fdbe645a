// Augmentation: each training sample is a new scene, made of one example or of parts of four.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/base/random.hpp"
#include "sw/data/imaging.hpp"
#include "sw/vision/labels.hpp"

namespace synapsex::vision {

/// An RGB picture that fits within the network's input, and what it shows.
struct Example {
  data::Picture picture;
  std::vector<Object> objects;
};

/// The mirror images that show the same classes.
enum class Flips { kNone, kHorizontal, kBoth };

/// Writes an input of `shape` in which examples[first] appears, scaled, moved, mirrored and
/// recoloured. Returns its objects, in fractions of it; one that is mostly cut off becomes a crowd.
std::vector<Object> compose_scene(std::span<const Example> examples, std::size_t first,
                                  nn::Shape shape, Flips flips, Random& random,
                                  std::span<std::uint8_t> pixels);

}  // namespace synapsex::vision
