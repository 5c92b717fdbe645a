#include "sw/vision/annotated.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/base/text.hpp"
#include "sw/data/images.hpp"

namespace synapsex::vision {
namespace {

namespace fs = std::filesystem;

void note(AnnotatedSet& set, std::size_t count, std::string_view what) {
  if (count > 0)
    set.notes.push_back(fmt::format("{}: {} {}", set.source.labels.string(), count, what));
}

void load_coco(AnnotatedSet& set, Repairs& repairs) {
  const fs::path& file = set.source.labels;
  Coco coco = parse_coco(read_file(file, kMaxCocoFileBytes), file.string(), repairs);
  if (coco.images.empty()) throw InputError("{}: it lists no images", file.string());
  std::vector<fs::path> files = find_coco_images(file, coco.images);
  set.class_names = std::move(coco.class_names);
  set.category_ids = std::move(coco.category_ids);
  for (std::size_t i = 0; i < files.size(); ++i) {
    CocoImage& image = coco.images[i];
    set.images.push_back({std::move(files[i]), image.id, std::move(image.objects),
                          static_cast<float>(image.width) / image.height});
  }
}

void load_yolo(AnnotatedSet& set, Repairs& repairs) {
  const Source& source = set.source;
  set.class_names = read_class_names(source);
  set.named = !set.class_names.empty();
  const int classes = set.named ? static_cast<int>(set.class_names.size()) : kMaxClasses;
  std::size_t unlabelled = 0;
  for (auto& [file, labels] : list_yolo_files(source)) {
    if (labels.empty() && file.native().ends_with(kAnnotatedEnding)) continue;
    AnnotatedImage& image = set.images.emplace_back();
    image = {std::move(file), std::ssize(set.images)};
    if (labels.empty()) {
      ++unlabelled;
      continue;
    }
    image.objects =
        parse_yolo_labels(read_file(labels, kMaxLabelFileBytes), labels.string(), classes, repairs);
    for (const Object& object : image.objects) {
      while (std::ssize(set.class_names) <= object.label) {
        set.class_names.push_back(std::to_string(set.class_names.size()));
      }
    }
  }
  if (set.images.empty()) throw InputError("{}: there are no images in it", source.images.string());
  note(set, unlabelled, "image(s) have no label file (NAME.txt), and count as background");
  if (!set.named) set.notes.emplace_back("no classes.txt or data.yaml, so classes go by number");
  set.category_ids.resize(set.class_names.size());
  std::iota(set.category_ids.begin(), set.category_ids.end(), 1);
}

/// The place in `names` of each of the set's classes, or -1.
std::vector<int> match_classes(const AnnotatedSet& set, const std::vector<std::string>& names) {
  const bool by_number = !set.named || set.class_names == names;
  std::vector<int> places;
  for (const std::string& name : set.class_names) {
    auto match = by_number ? names.begin() + std::min(std::ssize(places), std::ssize(names))
                           : std::ranges::find(names, name);
    if (match == names.end() && !by_number) {
      match = std::ranges::find(names, lower_case(name), lower_case);
    }
    places.push_back(match == names.end() ? -1 : static_cast<int>(match - names.begin()));
  }
  return places;
}

}  // namespace

std::vector<std::size_t> AnnotatedSet::count_objects() const {
  std::vector<std::size_t> counts(class_names.size());
  for (const AnnotatedImage& image : images) {
    for (const Object& object : image.objects) counts[object.label] += object.crowd ? 0 : 1;
  }
  return counts;
}

AnnotatedSet load_annotated(const Source& source) {
  AnnotatedSet set{source};
  Repairs repairs;
  (source.is_coco() ? load_coco : load_yolo)(set, repairs);
  repairs.require_sizes(source.labels.string());
  note(set, repairs.clipped(), "box(es) reach outside the image, and are clipped");
  note(set, repairs.skipped(), "box(es) have no area inside the image, and are skipped");
  return set;
}

void adopt_classes(AnnotatedSet& set, const std::vector<std::string>& names) {
  std::vector<int> places = match_classes(set, names);
  const std::vector<std::size_t> counts = set.count_objects();
  // A class that the set lacks takes an id that the set does not use.
  std::vector<std::int64_t> ids(names.size());
  const std::uint64_t last = set.category_ids.empty() ? 0 : std::ranges::max(set.category_ids);
  std::iota(ids.begin(), ids.end(), last + 1);
  std::vector<std::string> all = names;
  std::vector<std::string> unknown;
  bool shares_a_class = false;
  for (std::size_t label = 0; label < places.size(); ++label) {
    if (places[label] >= 0) {
      ids[places[label]] = set.category_ids[label];
      shares_a_class |= counts[label] > 0;
      continue;
    }
    places[label] = static_cast<int>(all.size());
    all.push_back(set.class_names[label]);
    ids.push_back(set.category_ids[label]);
    if (counts[label] > 0) unknown.push_back(all.back());
  }
  if (!unknown.empty()) {
    const std::string message =
        fmt::format("{}: the classes {:.200} are not among the trained ones ({:.200})",
                    set.source.labels.string(), fmt::to_string(fmt::join(unknown, ", ")),
                    fmt::to_string(fmt::join(names, ", ")));
    if (!shares_a_class) throw InputError("{}; give them the same names", message);
    set.notes.push_back(message + ", and so score 0");
  }
  for (AnnotatedImage& image : set.images) {
    for (Object& object : image.objects) object.label = places[object.label];
  }
  set.class_names = std::move(all);
  set.category_ids = std::move(ids);
}

data::Picture read_annotated(const fs::path& file, float aspect) {
  constexpr float kTolerance = 0.05F;
  data::Picture picture = data::read_image(file);
  const float actual = static_cast<float>(picture.shape.width) / picture.shape.height;
  if (std::abs(actual * aspect - 1) < kTolerance && std::abs(actual / aspect - 1) > kTolerance) {
    throw InputError(
        "{}: it shows as {}x{}, but its labels have width and height the other way round; they "
        "ignore its EXIF rotation, so remove that tag or label it again",
        file.string(), picture.shape.width, picture.shape.height);
  }
  return picture;
}

}  // namespace synapsex::vision
