#include "sw/data/folders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "models/base/error.hpp"
#include "models/base/text.hpp"

namespace synapsex::data {
namespace {

namespace fs = std::filesystem;

// The last four cannot be decoded. They are listed so that they get an error and are not passed by.
constexpr std::string_view kImageExtensions[] = {
    ".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".bmp",  ".tif",  ".tiff",
    ".pbm", ".pgm", ".ppm",  ".pnm", ".jp2",  ".gif",  ".heic", ".heif", ".avif"};

bool is_hidden(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name == "__MACOSX" || name == "@eaDir";
}

bool is_folder(const fs::directory_entry& entry) {
  std::error_code broken_link;
  return entry.is_directory(broken_link);
}

fs::directory_iterator open_folder(const fs::path& folder) {
  std::error_code error;
  fs::directory_iterator entries(folder, error);
  if (error) throw InputError("{}: cannot open the folder: {}", folder.string(), error.message());
  return entries;
}

/// `seen` holds the folders entered, so that a link back up is not followed for ever.
void walk(const fs::path& folder, std::set<fs::path>& seen, std::vector<std::string>& files,
          std::size_t& skipped) {
  fs::directory_iterator entries = open_folder(folder);
  if (!seen.insert(fs::canonical(folder)).second) return;
  for (const fs::directory_entry& entry : entries) {
    const bool hidden = is_hidden(entry.path());
    if (!hidden && is_folder(entry)) {
      walk(entry.path(), seen, files, skipped);
    } else if (!hidden && is_image(entry.path())) {
      files.push_back(entry.path());
    } else {
      ++skipped;
    }
    if (files.size() + skipped > kMaxImages) {
      throw InputError("{}: more than {} files; choose a smaller folder", folder.string(),
                       kMaxImages);
    }
  }
}

void append_images(const fs::path& folder, std::set<fs::path> seen, Listing& listing) {
  std::vector<std::string> files;
  walk(folder, seen, files, listing.skipped);
  std::ranges::sort(files);
  listing.files.insert(listing.files.end(), files.begin(), files.end());
}

/// Sorted by name. Everything else in `folder` is counted in `skipped`.
std::vector<fs::path> subfolders(const fs::path& folder, std::size_t& skipped) {
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : open_folder(folder)) {
    if (is_folder(entry) && !is_hidden(entry.path())) {
      found.push_back(entry.path());
    } else {
      ++skipped;
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

bool is_image(const fs::path& path) {
  return std::ranges::count(kImageExtensions, lower_case(path.extension().native())) > 0;
}

Listing list_images(const fs::path& folder) {
  Listing listing;
  append_images(folder, {}, listing);
  return listing;
}

ClassFolders list_classes(const fs::path& folder) {
  ClassFolders found;
  found.folder = folder;
  for (const fs::path& child : subfolders(folder, found.skipped)) {
    append_images(child, {fs::canonical(folder)}, found);
    if (found.files.size() > kMaxImages) {
      throw InputError("{}: more than {} images; use a part of them", folder.string(), kMaxImages);
    }
    auto& names =
        found.files.size() > found.labels.size() ? found.class_names : found.empty_folders;
    found.labels.resize(found.files.size(), static_cast<int>(found.class_names.size()));
    names.push_back(child.filename());
  }
  if (found.class_names.empty()) {
    throw InputError(
        "{}: no class folders with images in it; put each class's images in a folder named after "
        "the class",
        folder.string());
  }
  return found;
}

void match_classes(ClassFolders& found, const std::vector<std::string>& class_names) {
  std::vector<int> renumbered;
  for (const std::string& name : found.class_names) {
    auto match = std::ranges::find(class_names, name);
    if (match == class_names.end())
      match = std::ranges::find(class_names, lower_case(name), lower_case);
    if (match == class_names.end()) {
      throw InputError("{}: '{}' is not among the trained classes ({}); rename or move the folder",
                       found.folder.string(), name, fmt::join(class_names, ", "));
    }
    renumbered.push_back(static_cast<int>(match - class_names.begin()));
  }
  for (int& label : found.labels) label = renumbered[label];
  found.class_names = class_names;
}

Splits find_splits(const fs::path& folder) {
  Splits splits;
  std::size_t ignored = 0;
  std::size_t named = 0;
  const std::vector<fs::path> children = subfolders(folder, ignored);
  for (const fs::path& child : children) {
    const std::string name = lower_case(child.filename().native());
    if (name == "train" || name == "training") {
      splits.training = child;
    } else if (name == "val" || name == "valid" || name == "validation") {
      splits.validation = child;
    } else if (name == "test" || name == "testing") {
      splits.test = child;
    } else {
      continue;
    }
    ++named;
  }
  // A lone train/ beside bus/ and car/ is a class, and so is a lone train/ of images.
  const auto holds_folders = [&] { return !subfolders(children[0], ignored).empty(); };
  const bool split = named >= 2 || (named == 1 && children.size() == 1 && holds_folders());
  return split ? splits : Splits{.training = folder, .test = folder};
}

}  // namespace synapsex::data
