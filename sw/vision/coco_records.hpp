// The entries of a COCO file, read in one pass that keeps nothing else, such as the outlines that
// make up most of a large file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace synapsex::vision {

/// An entry of `images`, `annotations` or `categories`. A number in quotes counts as a number.
struct CocoRecord {
  enum class Kind { kImage, kAnnotation, kCategory };

  Kind kind = Kind::kImage;
  std::size_t offset = 0;  ///< of its opening brace
  std::optional<std::int64_t> id;
  std::optional<std::int64_t> image_id;
  std::optional<std::int64_t> category_id;
  std::string name;  ///< or the file's name
  std::string supercategory;
  double width = 0;
  double height = 0;
  bool crowd = false;
  std::vector<double> bbox;  ///< NaN for anything but a number
};

/// Throws InputError if the text is not JSON, or lacks one of the three lists.
void read_coco_records(std::string_view text, std::string_view name,
                       const std::function<void(CocoRecord&)>& visit);

}  // namespace synapsex::vision
