#include "sw/vision/layout.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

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

/// The longest first: a/b/c, b/c and c.
std::vector<fs::path> endings_of(const fs::path& path) {
  std::vector<fs::path> endings;
  for (const fs::path& part : path.lexically_normal().relative_path()) {
    if (part == ".." || part.empty()) continue;
    for (fs::path& ending : endings) ending /= part;
    endings.push_back(part);
  }
  return endings;
}

/// The first place that exists, or an empty path. A path is often another machine's, so its endings
/// are tried too, the longest first. Roboflow writes ../train for the train/ beside the file.
fs::path locate(const std::string& written, std::span<const fs::path> roots) {
  const fs::path whole = portable(written);
  std::vector<fs::path> endings = endings_of(whole);
  const bool climbs = !endings.empty() && *whole.begin() == "..";
  endings.insert(endings.begin() + (climbs ? 1 : 0), whole);
  for (const fs::path& ending : endings) {
    for (const fs::path& root : roots) {
      if (std::error_code absent; fs::exists(root / ending, absent)) return tidy(root / ending);
    }
  }
  return {};
}

fs::path label_file(fs::path file) {
  for (const char* extension : {".txt", ".TXT"}) {
    if (is_file(file.replace_extension(extension))) return file;
  }
  return {};
}

/// The folder with labels/ in place of its last images/; without those, itself.
fs::path label_folder(const fs::path& images) {
  for (fs::path at = images; at.has_relative_path(); at = at.parent_path()) {
    if (folded_name(at) != "images") continue;
    const fs::path labels = child(at.parent_path(), "labels");
    return labels.empty() ? images : tidy(labels / images.lexically_relative(at));
  }
  return images;
}

void check_image_count(std::size_t count, const fs::path& place) {
  if (count <= data::kMaxImages) return;
  throw InputError("{}: more than {} images; use a part of them", place.string(), data::kMaxImages);
}

/// The images in a folder, or in a list. A missing one stays, to be reported when it is read.
std::vector<fs::path> images_of(const fs::path& place, std::vector<fs::path> roots) {
  if (is_folder(place)) return data::list_images(place).files;
  roots.insert(roots.begin(), place.parent_path());
  std::vector<std::string> lines = parse_list(read_file(place, kMaxImageListBytes), place.string());
  std::erase_if(lines, [](const std::string& line) { return !data::is_image(line); });
  check_image_count(lines.size(), place);
  std::vector<fs::path> images;
  for (const std::string& line : lines) {
    const fs::path found = locate(line, roots);
    images.push_back(found.empty() ? tidy(roots[0] / portable(line)) : found);
  }
  return images;
}

/// One split of a data.yaml. Nothing if it is not there, or has no labels.
std::optional<Source> listed_source(const fs::path& yaml, const std::vector<fs::path>& roots,
                                    const std::vector<std::string>& written) {
  std::vector<fs::path> places(written.size());
  for (std::size_t at = 0; at < places.size(); ++at) places[at] = locate(written[at], roots);
  if (std::ranges::all_of(places, &fs::path::empty)) return {};
  if (places.size() == 1 && is_folder(places[0])) {
    if (const auto yolo = yolo_source(places[0])) return Source{yolo->labels, yolo->images, yaml};
  }
  std::set<fs::path> images;
  for (std::size_t at = 0; at < places.size(); ++at) {
    if (places[at].empty()) {
      throw InputError("{}: there is no '{}'; correct it, or take it off the list", yaml.string(),
                       written[at]);
    }
    for (fs::path& image : images_of(places[at], roots)) images.insert(std::move(image));
    check_image_count(images.size(), places[at]);
  }
  Source source{.labels = places.size() == 1 ? places[0] : yaml, .names = yaml};
  std::map<fs::path, fs::path> label_folders;
  for (const fs::path& image : images) {
    fs::path& folder = label_folders[image.parent_path()];
    if (folder.empty()) folder = label_folder(image.parent_path());
    source.listed.push_back({image, label_file(folder / image.filename())});
  }
  if (std::ranges::all_of(source.listed, &fs::path::empty, &YoloFiles::labels)) return {};
  return source;
}

YoloSettings read_settings(const fs::path& yaml) {
  return parse_yolo_settings(read_file(yaml, kMaxNamesFileBytes), yaml.string());
}

bool has_splits(const Layout& layout) {
  return layout.training || layout.validation || layout.test;
}

Layout listed_splits(const fs::path& yaml) {
  const YoloSettings settings = read_settings(yaml);
  std::vector<fs::path> roots{yaml.parent_path()};
  if (const fs::path root = locate(settings.root, roots); !root.empty() && root != roots[0]) {
    roots.insert(roots.begin(), root);
  }
  Layout layout{{},
                listed_source(yaml, roots, settings.training),
                listed_source(yaml, roots, settings.validation),
                listed_source(yaml, roots, settings.test)};
  const auto note_if_missing = [&](const auto& source, const std::vector<std::string>& written) {
    if (source || written.empty()) return;
    layout.notes.push_back(
        fmt::format("{}: no labelled images were found for '{}'", yaml.string(), written[0]));
  };
  note_if_missing(layout.training, settings.training);
  note_if_missing(layout.validation, settings.validation);
  return layout;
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

Layout layout_by_names(const fs::path& folder) {
  Layout layout;
  if (has_splits(layout = split_folders(folder))) return layout;
  if (has_splits(layout = split_folders(child(folder, "images")))) return layout;
  if (has_splits(layout = split_files(folder))) return layout;
  return {source_in(folder)};
}

Layout layout_of_folder(const fs::path& folder, const fs::path& names) {
  Layout listed = is_yaml(names) ? listed_splits(names) : Layout{};
  if (listed.training) return listed;
  Layout layout = layout_by_names(folder);
  if (has_splits(listed) && !layout.training) return listed;
  layout.notes = std::move(listed.notes);
  return layout;
}

/// As written, or its last `parts` if it has more.
fs::path last_parts(const std::string& written, std::size_t parts) {
  const std::vector<fs::path> endings = endings_of(portable(written));
  return parts <= endings.size() ? endings[endings.size() - parts] : portable(written);
}

void require_distinct(const fs::path& coco_file, const std::vector<CocoImage>& images,
                      const std::vector<fs::path>& files) {
  std::map<std::string_view, std::string_view> written;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto first = written.try_emplace(files[i].native(), images[i].file_name).first;
    if (first->second == images[i].file_name) continue;
    throw InputError("{}: both '{}' and '{}' lead to {}; put each image in its own folder",
                     coco_file.string(), first->second, images[i].file_name, files[i].string());
  }
}

}  // namespace

Layout find_layout(const fs::path& place) {
  const fs::path path = tidy(place);
  if (is_folder(path)) return layout_of_folder(path, name_file_in(path));
  if (folded_name(path).ends_with(".json")) return {Source{path}};
  if (!is_yaml(path)) return {};
  Layout layout = layout_of_folder(path.parent_path(), path);
  if (!layout.whole && !has_splits(layout)) {
    throw InputError("{}: it leads to no labelled images; check its 'path', 'train' and 'val'",
                     path.string());
  }
  for (auto* source : {&layout.whole, &layout.training, &layout.validation, &layout.test}) {
    if (*source) (*source)->names = path;
  }
  return layout;
}

std::vector<YoloFiles> list_yolo_files(const Source& source) {
  if (source.images.empty()) return source.listed;
  std::vector<YoloFiles> files;
  for (const fs::path& image : data::list_images(source.images).files) {
    files.push_back({image, label_file(source.labels / image.lexically_relative(source.images))});
  }
  return files;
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
  std::size_t longest = 0;
  for (const std::size_t i : probes) {
    longest = std::max(longest, endings_of(portable(images[i].file_name)).size());
  }
  for (std::size_t parts = longest + 1; parts > 0; --parts) {
    for (const fs::path& folder : folders) {
      const auto file_of = [&](const CocoImage& image) {
        return folder /
               (parts > longest ? portable(image.file_name) : last_parts(image.file_name, parts));
      };
      if (std::ranges::none_of(probes,
                               [&](std::size_t i) { return is_file(file_of(images[i])); })) {
        continue;
      }
      std::vector<fs::path> files(images.size());
      std::ranges::transform(images, files.begin(), file_of);
      require_distinct(coco_file, images, files);
      return files;
    }
  }
  throw InputError("{}: its images, such as '{}', are not beside it or in images/; put them there",
                   coco_file.string(), images.at(0).file_name);
}

}  // namespace synapsex::vision
