#include "sw/vision/examples.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "models/base/error.hpp"
#include "sw/data/images.hpp"
#include "sw/vision/head.hpp"
#include "sw/vision/letterbox.hpp"
#include "sw/vision/network.hpp"

namespace synapsex::vision {
namespace {

/// More would make each epoch's scoring a large part of a run.
constexpr std::size_t kMostHeldOut = 1000;
constexpr std::size_t kProbedImages = 15;
/// What the smaller objects of each class should measure in the input, in pixels.
constexpr double kWantedObjectSide = 14;
constexpr double kLeastChosenSide = 192;
constexpr double kMostChosenSide = 384;

double quantile(std::vector<double> values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * values.size());
  std::ranges::nth_element(values, place);
  return *place;
}

int round_up_side(double side) {
  return static_cast<int>(std::ceil(side / kSideStep - 0.01)) * kSideStep;
}

std::set<int> classes_in(const AnnotatedImage& image) {
  std::set<int> labels;
  for (const Object& object : image.objects) {
    if (!object.crowd) labels.insert(object.label);
  }
  return labels;
}

/// The lower quartile of each class's sides, as a share of the image's longer one: the least.
double smallest_class_side(const AnnotatedSet& set, double aspect) {
  std::vector<std::vector<double>> sides(set.class_names.size());
  for (const AnnotatedImage& image : set.images) {
    for (const Object& object : image.objects) {
      sides[object.label].push_back(std::sqrt(object.box.area() * std::min(aspect, 1 / aspect)));
    }
  }
  double smallest = 1;
  for (std::vector<double>& own : sides) {
    if (!own.empty()) smallest = std::min(smallest, quantile(std::move(own), 0.25));
  }
  return smallest;
}

}  // namespace

std::vector<AnnotatedImage> hold_out(AnnotatedSet& set, double share, std::uint64_t seed) {
  const std::size_t wanted =
      std::clamp<std::size_t>(std::lround(share * set.images.size()), 1, kMostHeldOut);
  Random(seed).shuffle(set.images);
  std::vector<int> kept(set.class_names.size());  // images that show each class
  std::vector<int> taken(kept.size());
  for (const AnnotatedImage& image : set.images) {
    for (const int label : classes_in(image)) ++kept[label];
  }
  std::vector<AnnotatedImage> held;
  for (const bool for_new_class : {true, false}) {
    std::vector<AnnotatedImage> rest;
    for (AnnotatedImage& image : set.images) {
      const std::set<int> labels = classes_in(image);
      const bool spare = std::ranges::all_of(labels, [&](int label) { return kept[label] > 1; });
      const bool novel = std::ranges::any_of(labels, [&](int label) { return taken[label] == 0; });
      if (held.size() == wanted || !spare || (for_new_class && !novel)) {
        rest.push_back(std::move(image));
        continue;
      }
      for (const int label : labels) {
        --kept[label];
        ++taken[label];
      }
      held.push_back(std::move(image));
    }
    set.images = std::move(rest);
  }
  return held;
}

bool keep_apart(AnnotatedSet& training, const AnnotatedSet& validation) {
  // Empty for a missing file, which is reported when it is read.
  const auto identity = [](const AnnotatedImage& image) {
    std::error_code missing;
    return std::filesystem::canonical(image.file, missing).native();
  };
  std::set<std::string> held;
  for (const AnnotatedImage& image : validation.images) held.insert(identity(image));
  held.erase("");
  std::vector<AnnotatedImage> rest = training.images;
  const std::size_t shared =
      std::erase_if(rest, [&](const auto& image) { return held.contains(identity(image)); });
  if (shared == 0) return true;
  const bool enough =
      std::ranges::any_of(rest, [](const auto& image) { return !classes_in(image).empty(); });
  training.notes.push_back(fmt::format(
      "{}: {} of its images are training images too, {}", validation.source.labels.string(), shared,
      enough ? "and are left out of training" : "so a part of those validates in its place"));
  if (enough) training.images = std::move(rest);
  return enough;
}

nn::Shape choose_input(const AnnotatedSet& set, int size, const data::Effort& effort) {
  const std::vector<std::size_t> probes = data::spread(set.images.size(), kProbedImages);
  std::vector<double> aspects(probes.size());
  std::vector<double> sides(probes.size());
  data::imaging();
  data::for_each_index(probes.size(), effort, [&](std::size_t i) {
    const nn::Shape shape = data::read_image(set.images[probes[i]].file).shape;
    aspects[i] = 1.0 * shape.width / shape.height;
    sides[i] = std::max(shape.width, shape.height);
  });
  const double aspect = quantile(aspects, 0.5);
  const double suited = std::clamp(kWantedObjectSide / smallest_class_side(set, aspect),
                                   kLeastChosenSide, kMostChosenSide);
  const int longer = round_up_side(size > 0 ? size : std::min(suited, quantile(sides, 0.5)));
  const int shorter = std::max(kSideStep, round_up_side(longer * std::min(aspect, 1 / aspect)));
  return aspect >= 1 ? nn::Shape{shorter, longer, 3} : nn::Shape{longer, shorter, 3};
}

std::vector<Example> read_examples(std::span<const AnnotatedImage> images, nn::Shape input,
                                   const data::Effort& effort) {
  if (images.size() * input.size() > data::kMaxLoadedBytes) {
    throw InputError("{} images of {}x{} exceed the limit of {} GiB; use a smaller --size",
                     images.size(), input.width, input.height, data::kMaxLoadedBytes >> 30);
  }
  std::vector<Example> examples(images.size());
  std::vector<std::string> errors(images.size());
  data::imaging();
  data::for_each_index(images.size(), effort, [&](std::size_t i) {
    try {
      examples[i] = {shrink(read_annotated(images[i].file, images[i].aspect), input),
                     images[i].objects};
    } catch (const InputError& error) {
      errors[i] = error.what();
    }
  });
  std::erase(errors, "");
  data::require_readable(errors);
  return examples;
}

double share_too_small(std::span<const Example> examples) {
  double small = 0;
  double all = 0;
  for (const auto& [picture, objects] : examples) {
    for (const Object& object : objects) {
      small += object.box.area() * picture.shape.positions() < kStride * kStride ? 1 : 0;
      ++all;
    }
  }
  return small / std::max(all, 1.0);
}

}  // namespace synapsex::vision
