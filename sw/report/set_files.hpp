// The files of one saved set of networks, which are replaced together or not at all.
// docs/projects.md gives the steps, and why a kill between any two leaves a whole set.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace synapsex::report {

/// `name` resolved inside `folder`. Throws InputError if it would leave it, even through a link.
std::filesystem::path path_inside(const std::filesystem::path& folder,
                                  const std::filesystem::path& name);

/// Where a set lives: its files are `folder`/`stem`_*.
struct SetLocation {
  std::filesystem::path folder;
  std::string stem;

  /// A prefix may name a sub-folder of the model folder.
  static SetLocation of(const std::filesystem::path& model_folder, const std::string& prefix);

  [[nodiscard]] std::string weights_name(std::uint32_t id) const;
  [[nodiscard]] std::string training_figure_name(std::uint32_t id) const;
  [[nodiscard]] std::string confusion_figure_name(std::uint32_t id) const;
  [[nodiscard]] std::string meta_name() const { return stem + "_meta.json"; }
  [[nodiscard]] std::string metrics_name() const { return stem + "_metrics.json"; }
  [[nodiscard]] std::filesystem::path backup_folder() const { return folder / (stem + ".backup"); }
};

/// Keeps saves and loads in one folder out of each other's way, between processes.
class FolderLock {
 public:
  FolderLock(const std::filesystem::path& folder, bool exclusive);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

/// Finds the newest whole set, even in the middle of a killed save, and changes nothing.
class SetReader {
 public:
  explicit SetReader(const SetLocation& location);
  /// By id. They stay in place for as long as this object lives.
  [[nodiscard]] const std::map<std::uint32_t, std::filesystem::path>& weights() const {
    return weights_;
  }
  /// True if a killed save has left files away from their final names.
  [[nodiscard]] bool unfinished() const { return unfinished_; }

 private:
  FolderLock lock_;
  bool unfinished_;
  std::map<std::uint32_t, std::filesystem::path> weights_;
};

/// Until commit(), the set on disk is untouched.
class SetWriter {
 public:
  explicit SetWriter(SetLocation location);
  ~SetWriter();

  void add(const std::string& name, std::string_view bytes);
  /// The files added become the set, and the set before them becomes the backup.
  void commit();

 private:
  SetLocation location_;
  std::optional<FolderLock> lock_;
};

}  // namespace synapsex::report
