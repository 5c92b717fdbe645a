// A set of images and their boxes, from YOLO or COCO data.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "sw/data/imaging.hpp"
#include "sw/vision/layout.hpp"

namespace synapsex::vision {

/// Ends the name of a picture with boxes drawn on it, which no later run may take for a photograph.
inline constexpr std::string_view kAnnotatedEnding = ".boxes.jpg";

struct AnnotatedImage {
  std::filesystem::path file;
  std::int64_t id = 0;  ///< COCO's, or else its place among the sorted files, from 1
  std::vector<Object> objects;
  float aspect = 0;  ///< width over height, if the labels state it
};

struct AnnotatedSet {
  Source source;
  std::vector<std::string> class_names;
  bool named = true;                       ///< false if the names are only the classes' numbers
  std::vector<std::int64_t> category_ids;  ///< COCO's, or else each class's number from 1
  std::vector<AnnotatedImage> images;      ///< in the order of their ids
  std::vector<std::string> notes;          ///< what was skipped or repaired

  /// For each class, less the crowds.
  [[nodiscard]] std::vector<std::size_t> count_objects() const;
};

/// Reads the labels, and no image. Throws InputError.
AnnotatedSet load_annotated(const Source& source);

/// Renumbers the classes so that they begin with `names`, matched by name. The set's other classes
/// follow, with a note if they have objects. Throws InputError if every object is of those.
void adopt_classes(AnnotatedSet& set, const std::vector<std::string>& names);

/// Throws InputError if the file cannot be read, or is turned on its side from `aspect`.
data::Picture read_annotated(const std::filesystem::path& file, float aspect);

}  // namespace synapsex::vision
