// Finds labelled images: one folder for each class, perhaps inside train/, val/ and test/.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace synapsex::data {

inline constexpr std::size_t kMaxImages = 2'000'000;

/// By its extension.
bool is_image(const std::filesystem::path& path);

struct Listing {
  std::vector<std::filesystem::path> files;  ///< sorted
  std::size_t skipped = 0;                   ///< entries that are hidden or not images
};

/// The images in a folder and in the folders below it.
Listing list_images(const std::filesystem::path& folder);

struct ClassFolders : Listing {
  std::filesystem::path folder;
  std::vector<std::string> class_names;  ///< sorted; a folder with no image is not a class
  std::vector<std::string> empty_folders;
  std::vector<int> labels;  ///< of each file
};

/// Throws InputError unless there is at least one class.
ClassFolders list_classes(const std::filesystem::path& folder);

/// Makes the labels indices into `class_names`. Throws InputError for a class that is not there.
void match_classes(ClassFolders& found, const std::vector<std::string>& class_names);

/// Each is empty if it does not exist.
struct Splits {
  std::filesystem::path training;
  std::filesystem::path validation;
  std::filesystem::path test;
};

/// A folder that holds classes, and not splits, is its own training and test split.
Splits find_splits(const std::filesystem::path& folder);

}  // namespace synapsex::data
