// The text of YOLO and COCO label files. docs/detection.md gives the formats and the limits.
// Each parser throws InputError, with `name` and the line or the entry in front.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sw/vision/box.hpp"

namespace synapsex::vision {

inline constexpr int kMaxClasses = 1000;
inline constexpr std::size_t kMaxObjectsPerImage = 10'000;
inline constexpr std::uintmax_t kMaxLabelFileBytes = 16U << 20;
inline constexpr std::uintmax_t kMaxNamesFileBytes = 1U << 20;
inline constexpr std::uintmax_t kMaxImageListBytes = 256U << 20;
inline constexpr std::uintmax_t kMaxCocoFileBytes = 1U << 30;

struct Object {
  Box box;  ///< in fractions of the picture's width and height
  int label = 0;
  bool crowd = false;  ///< a region of many, in which a detection is neither right nor wrong

  bool operator==(const Object&) const = default;
};

/// Admits the boxes of one data set, and counts those that it had to change.
class Repairs {
 public:
  /// Appends the part of `object` that is inside the picture, if that has an area. `written` holds
  /// the file's own four numbers, as fractions.
  void admit(Object object, const Box& written, std::vector<Object>& objects);
  /// Throws InputError if the boxes make sense only when their last two numbers are a corner.
  void require_sizes(std::string_view name) const;

  [[nodiscard]] std::size_t clipped() const { return clipped_; }
  [[nodiscard]] std::size_t skipped() const { return skipped_; }

 private:
  std::size_t boxes_ = 0;
  std::size_t clipped_ = 0;
  std::size_t skipped_ = 0;
  std::size_t far_outside_ = 0;
  std::size_t like_corners_ = 0;
};

/// One image's lines of `class x y width height` or `class x1 y1 x2 y2 x3 y3 ...`.
std::vector<Object> parse_yolo_labels(std::string_view text, std::string_view name, int classes,
                                      Repairs& repairs);

/// The lines that are not blank, trimmed.
std::vector<std::string> parse_list(std::string_view text, std::string_view name);

/// The class names of a `classes.txt`, one a line.
std::vector<std::string> parse_class_list(std::string_view text, std::string_view name);

struct YoloSettings {
  std::vector<std::string> class_names;
  std::string root;  ///< this and the rest are as written, perhaps for another machine
  std::vector<std::string> training;  ///< folders of images, and files that list images
  std::vector<std::string> validation;
  std::vector<std::string> test;
};

/// A `data.yaml`.
YoloSettings parse_yolo_settings(std::string_view text, std::string_view name);

struct CocoImage {
  std::int64_t id = 0;
  std::string file_name;
  int width = 0;
  int height = 0;
  std::vector<Object> objects;
};

struct Coco {
  std::vector<std::string> class_names;  ///< in the order of their ids
  std::vector<std::int64_t> category_ids;
  std::vector<CocoImage> images;
};

Coco parse_coco(std::string_view text, std::string_view name, Repairs& repairs);

}  // namespace synapsex::vision
