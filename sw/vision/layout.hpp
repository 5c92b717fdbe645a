// Recognises YOLO and COCO data from its folders. docs/detection.md lists the layouts.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sw/vision/labels.hpp"

namespace synapsex::vision {

struct YoloFiles {
  std::filesystem::path image;
  std::filesystem::path labels;  ///< empty if it has none
};

/// Where one set of labelled images is.
struct Source {
  std::filesystem::path labels;  ///< a COCO file, a folder of YOLO files, or what lists the images
  std::filesystem::path images;  ///< YOLO's folder, unless they are `listed`
  std::filesystem::path names;   ///< of YOLO's classes; may be empty
  std::vector<YoloFiles> listed;

  [[nodiscard]] bool is_coco() const { return images.empty() && listed.empty(); }
};

struct Layout {
  std::optional<Source> whole;  ///< if it is one set; else any of the rest
  std::optional<Source> training;
  std::optional<Source> validation;
  std::optional<Source> test;
  std::vector<std::string> notes;  ///< what a data.yaml names in vain
};

/// `place` is a folder, a COCO file or a data.yaml. All is empty if it has no labels; for a
/// data.yaml, that is an InputError.
Layout find_layout(const std::filesystem::path& place);

/// The files of a YOLO source, sorted.
std::vector<YoloFiles> list_yolo_files(const Source& source);

/// The class names of a YOLO source; none if no file gives them.
std::vector<std::string> read_class_names(const Source& source);

/// The file of each image that `coco_file` lists. Throws InputError if there are none to be found.
std::vector<std::filesystem::path> find_coco_images(const std::filesystem::path& coco_file,
                                                    const std::vector<CocoImage>& images);

}  // namespace synapsex::vision
