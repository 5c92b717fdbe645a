#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "models/base/random.hpp"
#include "models/nn/images.hpp"

namespace synapsex::testing {

/// Each class is its own random pattern under `noise`. The images are sorted by class.
inline nn::ImageSet pattern_images(const std::vector<int>& counts, int noise = 60,
                                   nn::Shape shape = {4, 4, 1}, std::uint64_t seed = 1) {
  nn::ImageSet images{shape};
  for (int label = 0; label < std::ssize(counts); ++label) {
    images.class_names.push_back("class " + std::to_string(label));
    Random random(seed, label);
    for (int image = 0; image < counts[label]; ++image) {
      Random pattern(0, label);
      for (int at = 0; at < shape.size(); ++at) {
        const int value = pattern.between(64, 192) + random.between(-noise, noise);
        images.pixels.push_back(std::clamp(value, 0, 255));
      }
      images.labels.push_back(label);
    }
  }
  return images;
}

}  // namespace synapsex::testing
