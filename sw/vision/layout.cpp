#include "sw/vision/layout.hpp"

#include <algorithm>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/base/text.hpp"
#include "sw/data/folders.hpp"
#include "sw/data/images.hpp"

namespace synapsex::vision {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNameFiles[] = {"data.yaml",   "data.yml",  "dataset.yaml",   "dataset.yml",
                                      "classes.txt", "obj.names", "_darknet.labels"};
/// From ROOT/train/labels or ROOT/labels/train up to ROOT.
constexpr int kLevelsToRoot = 2;
constexpr std::size_t kProbedImages = 32;

bool is_folder(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

bool is_file(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable);
}

std::string folded_name(const fs::path& path) { return lower_case(path.filename().native()); }

bool is_yaml(const fs::path& path) {
  return folded_name(path).ends_with(".yaml") || folded_name(path).ends_with(".yml");
}

bool holds(std::string_view text, std::string_view word) {
  return text.find(word) != std::string_view::npos;
}

/// Sorted; none if it is not a folder.
std::vector<fs::path> entries(const fs::path& folder) {
  std::error_code unreadable;
  std::vector<fs::path> found(fs::directory_iterator(folder, unreadable), {});
  std::erase_if(found, [](const fs::path& entry) { return folded_name(entry).starts_with('.'); });
  std::ranges::sort(found);
  return found;
}

/// The sub-folder of that name in any letter case, or an empty path.
fs::path child(const fs::path& folder, std::string_view name) {
  for (const fs::path& entry : entries(folder)) {
    if (folded_name(entry) == name && is_folder(entry)) return entry;
  }
  return {};
}

/// With no final slash, and such that parent_path() and filename() mean something.
fs::path tidy(const fs::path& path) {
  const fs::path whole = fs::absolute(path).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

/// As written on any system.
fs::path portable(std::string text) {
  std::ranges::replace(text, '\\', '/');
  return text;
}

fs::path name_file_in(const fs::path& folder) {
  for (const char* name : kNameFiles) {
    if (is_file(folder / name)) return folder / name;
  }
  return {};
}

fs::path name_file_above(fs::path folder) {
  for (int level = 0; level <= kLevelsToRoot; ++level, folder = folder.parent_path()) {
    if (fs::path file = name_file_in(folder); !file.empty()) return file;
  }
  return {};
}

std::vector<fs::path> coco_files(const fs::path& folder) {
  const auto is_json = [](const fs::path& file) { return folded_name(file).ends_with(".json"); };
  std::vector<fs::path> found;
  for (const fs::path& file : entries(folder)) {
    const std::string name = folded_name(file);
    if (is_json(file) && (holds(name, "annotations") || holds(name, "instances") ||
                          holds(name, "coco") || name == "labels.json")) {
      found.push_back(file);
    }
  }
  for (const fs::path& file : entries(child(folder, "annotations"))) {
    const std::string name = folded_name(file);
    if (is_json(file) && !holds(name, "captions") && !holds(name, "keypoints")) {
      found.push_back(file);
    }
  }
  return found;
}

/// `folder` holds images/ and labels/, or is such an images/ or a split of one, or holds both kinds
/// of file and the class names.
std::optional<Source> yolo_source(const fs::path& folder) {
  const auto pair = [](const fs::path& images, const fs::path& labels) {
    return std::optional(Source{labels, images, name_file_above(labels)});
  };
  const fs::path images = child(folder, "images");
  const fs::path labels = child(folder, "labels");
  if (!images.empty() && !labels.empty()) return pair(images, labels);
  const fs::path parent = folder.parent_path();
  if (folded_name(folder) == "images" && !child(parent, "labels").empty()) {
    return pair(folder, child(parent, "labels"));
  }
  if (folded_name(parent) == "images") {
    const fs::path all = child(parent.parent_path(), "labels");
    if (!all.empty() && is_folder(all / folder.filename())) {
      return pair(folder, all / folder.filename());
    }
  }
  const auto has_labels = [](fs::path file) {
    return data::is_image(file) && is_file(file.replace_extension(".txt"));
  };
  const bool named = !name_file_in(folder).empty() || !name_file_in(parent).empty();
  if (named && std::ranges::any_of(entries(folder), has_labels)) return pair(folder, folder);
  return {};
}

std::optional<Source> source_in(const fs::path& folder) {
  if (folder.empty()) return {};
  if (std::optional<Source> yolo = yolo_source(folder)) return yolo;
  const std::vector<fs::path> files = coco_files(folder);
  if (files.empty()) return {};
  if (files.size() == 1) return Source{files[0]};
  throw InputError("{}: it has several annotation files, such as {} and {}; give one of them",
                   folder.string(), files[0].filename().string(), files[1].filename().string());
}

/// The folder that a data.yaml means. Its paths are often another machine's, so the longest ending
/// of one that exists beside the file comes first.
std::optional<Source> listed_source(const fs::path& yaml, const std::string& written) {
  if (written.empty()) return {};
  const fs::path path = portable(written).relative_path();
  std::vector<fs::path> places;
  for (auto first = path.begin(); first != path.end(); ++first) {
    fs::path place = yaml.parent_path();
    for (auto part = first; part != path.end(); ++part) place /= *part;
    if (*first != ".." && !first->empty()) places.push_back(place);
  }
  places.push_back(yaml.parent_path() / portable(written));
  for (const fs::path& place : places) {
    if (!is_folder(place)) continue;
    if (std::optional<Source> source = yolo_source(tidy(place))) {
      source->names = yaml;
      return source;
    }
  }
  return {};
}

YoloSettings read_settings(const fs::path& yaml) {
  return parse_yolo_settings(read_file(yaml, kMaxNamesFileBytes), yaml.string());
}

bool has_splits(const Layout& layout) {
  return layout.training || layout.validation || layout.test;
}

Layout listed_splits(const fs::path& yaml) {
  const YoloSettings settings = read_settings(yaml);
  return {{},
          listed_source(yaml, settings.training),
          listed_source(yaml, settings.validation),
          listed_source(yaml, settings.test)};
}

Layout split_folders(const fs::path& folder) {
  if (folder.empty()) return {};
  const data::Splits splits = data::find_splits(folder);
  if (splits.training == folder) return {};
  return {{}, source_in(splits.training), source_in(splits.validation), source_in(splits.test)};
}

/// As COCO itself has them: annotations/instances_train2017.json, and so on.
Layout split_files(const fs::path& folder) {
  const std::vector<fs::path> files = coco_files(folder);
  const auto named = [&](std::string_view word) -> std::optional<Source> {
    const auto matches = [&](const fs::path& file) { return holds(folded_name(file), word); };
    if (files.size() < 2 || std::ranges::count_if(files, matches) != 1) return {};
    return Source{*std::ranges::find_if(files, matches)};
  };
  return {{}, named("train"), named("val"), named("test")};
}

Layout layout_of_folder(const fs::path& folder, const fs::path& names) {
  Layout layout = is_yaml(names) ? listed_splits(names) : Layout{};
  if (layout.training) return layout;
  if (has_splits(layout = split_folders(folder))) return layout;
  if (has_splits(layout = split_folders(child(folder, "images")))) return layout;
  if (has_splits(layout = split_files(folder))) return layout;
  return {source_in(folder)};
}

}  // namespace

Layout find_layout(const fs::path& place) {
  const fs::path path = tidy(place);
  if (is_folder(path)) return layout_of_folder(path, name_file_in(path));
  if (folded_name(path).ends_with(".json")) return {Source{path}};
  if (!is_yaml(path)) return {};
  Layout layout = layout_of_folder(path.parent_path(), path);
  for (auto* source : {&layout.whole, &layout.training, &layout.validation, &layout.test}) {
    if (*source) (*source)->names = path;
  }
  return layout;
}

std::vector<std::string> read_class_names(const Source& source) {
  if (source.names.empty()) return {};
  if (is_yaml(source.names)) return read_settings(source.names).class_names;
  return parse_class_list(read_file(source.names, kMaxNamesFileBytes), source.names.string());
}

std::vector<fs::path> find_coco_images(const fs::path& coco_file,
                                       const std::vector<CocoImage>& images) {
  fs::path root = coco_file.parent_path();
  std::vector<fs::path> folders{root};
  if (folded_name(root) == "annotations") folders.push_back(root = root.parent_path());
  folders.insert(folders.end(), {child(root, "images"), child(root, "data")});
  // A folder that the file is named after comes first: val2017/ for instances_val2017.json.
  for (const fs::path& parent : {root, child(root, "images")}) {
    for (const fs::path& entry : entries(parent)) {
      if (!holds(folded_name(coco_file.stem()), folded_name(entry)) || !is_folder(entry)) continue;
      folders.insert(folders.begin(), {entry, child(entry, "images")});
    }
  }
  std::erase(folders, fs::path());

  const std::vector<std::size_t> probes = data::spread(images.size(), kProbedImages);
  for (const bool whole_name : {true, false}) {
    for (const fs::path& folder : folders) {
      const auto file_of = [&](const CocoImage& image) {
        const fs::path written = portable(image.file_name);
        return folder / (whole_name ? written : written.filename());
      };
      if (std::ranges::none_of(probes,
                               [&](std::size_t i) { return is_file(file_of(images[i])); })) {
        continue;
      }
      std::vector<fs::path> files(images.size());
      std::ranges::transform(images, files.begin(), file_of);
      return files;
    }
  }
  throw InputError("{}: its images, such as '{}', are not beside it or in images/; put them there",
                   coco_file.string(), images.at(0).file_name);
}

}  // namespace synapsex::vision
