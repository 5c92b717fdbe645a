#include "models/nn/images.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/base/error.hpp"
#include "models/base/random.hpp"

namespace synapsex::nn {

namespace {

std::vector<int> every_index(const ImageSet& images) {
  std::vector<int> indices(images.count());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

Split stratified_split(const ImageSet& images, float share, std::uint64_t seed) {
  std::vector<std::vector<int>> members(images.class_names.size());
  for (int index = 0; index < images.count(); ++index) {
    members.at(images.labels[index]).push_back(index);
  }
  Split split;
  Random random(seed);
  for (std::size_t label = 0; label < members.size(); ++label) {
    std::vector<int>& indices = members[label];
    const long count = std::ssize(indices);
    if (count < 2) {
      throw InputError(
          "class '{}' has {}, and training needs at least two: one to learn from and one to "
          "validate on; add images or remove the class",
          images.class_names[label], count == 0 ? "no image" : "only one image");
    }
    random.shuffle(indices);
    const auto cut = indices.begin() + std::clamp(std::lround(share * count), 1L, count - 1);
    split.validation.insert(split.validation.end(), indices.begin(), cut);
    split.training.insert(split.training.end(), cut, indices.end());
  }
  return split;
}

Split split_images(const ImageSet& images, const ImageSet* validation, float share,
                   std::uint64_t seed) {
  if (validation == nullptr) return stratified_split(images, share, seed);
  return {every_index(images), every_index(*validation)};
}

}  // namespace synapsex::nn
