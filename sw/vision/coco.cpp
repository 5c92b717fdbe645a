#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "models/base/error.hpp"
#include "sw/vision/coco_records.hpp"
#include "sw/vision/labels.hpp"

namespace synapsex::vision {
namespace {

constexpr double kLargestCoordinate = 1e9;

class CocoParser {
 public:
  CocoParser(std::string_view text, std::string_view name) : text_(text), name_(name) {
    read_coco_records(text, name, [this](CocoRecord& record) {
      if (record.kind == CocoRecord::Kind::kImage) add_image(record);
      if (record.kind == CocoRecord::Kind::kAnnotation) add_annotation(record);
      if (record.kind == CocoRecord::Kind::kCategory) add_category(record);
    });
  }

  Coco finish(Repairs& repairs) {
    require_pixels();
    Coco coco;
    std::map<std::int64_t, int> labels;
    for (auto& [id, name] : categories_) {
      // Some exporters put the data set's own name first, as the parent of the real classes.
      const std::set<std::int64_t>& children = children_[name];
      if (!used_.contains(id) && children.size() > children.count(id)) continue;
      labels[id] = static_cast<int>(coco.class_names.size());
      coco.class_names.push_back(std::move(name));
      coco.category_ids.push_back(id);
    }
    for (const Annotation& annotation : annotations_) {
      const auto image = images_.find(annotation.image);
      if (image == images_.end()) {
        fail(annotation.offset, fmt::format("no image has the id {}", annotation.image));
      }
      if (!labels.contains(annotation.category)) {
        fail(annotation.offset, fmt::format("no category has the id {}", annotation.category));
      }
      CocoImage& owner = image->second;
      const float across = 1.0F / owner.width;
      const float down = 1.0F / owner.height;
      const auto [x, y, width, height] = annotation.written;
      repairs.admit({Box{x, y, x + width, y + height}.scaled(across, down),
                     labels[annotation.category], annotation.crowd},
                    annotation.written.scaled(across, down), owner.objects);
      if (owner.objects.size() > kMaxObjectsPerImage) {
        fail(annotation.offset,
             fmt::format("the limit is {} boxes in an image", kMaxObjectsPerImage));
      }
    }
    for (auto& [id, image] : images_) coco.images.push_back(std::move(image));
    return coco;
  }

 private:
  struct Annotation {
    std::size_t offset;
    std::int64_t image;
    std::int64_t category;
    Box written;  ///< x, y, width, height
    bool crowd;
  };

  [[noreturn]] void fail(std::size_t offset, std::string_view cause) const {
    const std::string_view before = text_.substr(0, offset);
    throw InputError("{}:{}:{}: {}", name_, std::ranges::count(before, '\n') + 1,
                     offset - (before.rfind('\n') + 1), cause);
  }

  void add_image(CocoRecord& record) {
    const auto is_side = [](double side) { return side >= 1 && side <= kLargestCoordinate; };
    if (!record.id || record.name.empty() || !is_side(record.width) || !is_side(record.height)) {
      fail(record.offset, "an image needs a whole number 'id', 'file_name', 'width' and 'height'");
    }
    CocoImage image{*record.id, std::move(record.name), static_cast<int>(record.width),
                    static_cast<int>(record.height)};
    if (!images_.try_emplace(*record.id, std::move(image)).second) {
      fail(record.offset, fmt::format("two images have the id {}", *record.id));
    }
  }

  void add_annotation(const CocoRecord& record) {
    if (!record.image_id || !record.category_id) {
      fail(record.offset, "an annotation needs the whole numbers 'image_id' and 'category_id'");
    }
    const std::vector<double>& bbox = record.bbox;
    const auto usable = [](double value) { return std::abs(value) <= kLargestCoordinate; };
    if (bbox.size() != 4 || !std::ranges::all_of(bbox, usable)) {
      fail(record.offset, "an annotation needs a 'bbox' of four numbers: x, y, width, height");
    }
    if (bbox[2] < 0 || bbox[3] < 0) {
      fail(record.offset, "the width or the height is negative; a 'bbox' is x, y, width, height");
    }
    const Box written{static_cast<float>(bbox[0]), static_cast<float>(bbox[1]),
                      static_cast<float>(bbox[2]), static_cast<float>(bbox[3])};
    annotations_.push_back(
        {record.offset, *record.image_id, *record.category_id, written, record.crowd});
    used_.insert(*record.category_id);
  }

  void add_category(const CocoRecord& record) {
    if (!record.id || record.name.empty()) {
      fail(record.offset, "a category needs a whole number 'id' and a 'name'");
    }
    if (!categories_.try_emplace(*record.id, record.name).second) {
      fail(record.offset, fmt::format("two categories have the id {}", *record.id));
    }
    if (categories_.size() > kMaxClasses) {
      fail(record.offset, fmt::format("the limit is {} categories", kMaxClasses));
    }
    children_[record.supercategory].insert(*record.id);
  }

  void require_pixels() const {
    const auto is_fraction = [](const Annotation& annotation) {
      const auto [x, y, width, height] = annotation.written;
      return std::max({x, y, width, height}) <= 1 && width * height > 0;
    };
    if (annotations_.empty() || !std::ranges::all_of(annotations_, is_fraction)) return;
    fail(annotations_[0].offset,
         "every 'bbox' is from 0 to 1, but COCO's are in pixels; multiply them by the image's "
         "width and height");
  }

  std::string_view text_;
  std::string_view name_;
  std::map<std::int64_t, CocoImage> images_;
  std::map<std::int64_t, std::string> categories_;
  std::vector<Annotation> annotations_;
  std::set<std::int64_t> used_;
  std::map<std::string, std::set<std::int64_t>> children_;  ///< of each supercategory
};

}  // namespace

Coco parse_coco(std::string_view text, std::string_view name, Repairs& repairs) {
  return CocoParser(text, name).finish(repairs);
}

}  // namespace synapsex::vision
