#include "sw/report/set_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <vector>

#include "models/base/error.hpp"
#include "models/base/files.hpp"

namespace synapsex::report {
namespace {

namespace fs = std::filesystem;

// Empty files in the committed folder. Each is removed once its step is done.
constexpr std::string_view kClearBackup = "clear-backup";
constexpr std::string_view kRetirePrevious = "retire-previous";

fs::path draft_folder(const SetLocation& set) { return set.folder / ("." + set.stem + ".draft"); }
fs::path committed_folder(const SetLocation& set) {
  return set.folder / ("." + set.stem + ".committed");
}

/// The number after the stem, or 0.
std::uint32_t id_in(const SetLocation& set, std::string_view name) {
  std::uint32_t id = 0;
  if (name.size() > set.stem.size()) std::from_chars(&name[set.stem.size()] + 1, name.end(), id);
  return id;
}

std::vector<fs::path> files_of(const SetLocation& set, const fs::path& folder) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(set.stem)) continue;
    const std::uint32_t id = id_in(set, name);
    if (name == set.weights_name(id) || name == set.training_figure_name(id) ||
        name == set.confusion_figure_name(id) || name == set.meta_name() ||
        name == set.metrics_name()) {
      files.push_back(entry.path());
    }
  }
  return files;
}

/// Makes the folder's names outlast a power cut before the next step relies on them.
void flush_names(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

void move_files(const SetLocation& set, const fs::path& from, const fs::path& to) {
  for (const fs::path& file : files_of(set, from)) fs::rename(file, to / file.filename());
  flush_names(to);
}

/// Every step can be done twice, so this also finishes a save that was killed.
void move_into_place(const SetLocation& set) {
  const fs::path committed = committed_folder(set);
  if (!fs::exists(committed)) return;
  const auto step = [&](std::string_view marker, const auto& action) {
    if (!fs::exists(committed / marker)) return;
    action();
    fs::remove(committed / marker);
    flush_names(committed);
  };
  step(kClearBackup, [&] {
    for (const fs::path& file : files_of(set, set.backup_folder())) fs::remove(file);
  });
  step(kRetirePrevious, [&] {
    fs::create_directory(set.backup_folder());
    move_files(set, set.folder, set.backup_folder());
  });
  move_files(set, committed, set.folder);
  fs::remove_all(committed);
}

}  // namespace

fs::path path_inside(const fs::path& folder, const fs::path& name) {
  const fs::path root = fs::weakly_canonical(fs::absolute(folder) / "");
  const fs::path relative =
      fs::weakly_canonical((root / name).lexically_normal()).lexically_relative(root);
  if (name.is_absolute() || *relative.begin() == "..") {
    throw InputError("'{}' is outside the folder {}; give a name inside it", name.string(),
                     folder.string());
  }
  return (folder / relative).lexically_normal();
}

SetLocation SetLocation::of(const fs::path& model_folder, const std::string& prefix) {
  const fs::path name = prefix;
  const std::string stem = name.filename();
  if (stem.empty() || stem == "." || stem == "..") {
    throw InputError("'{}' is not a prefix; give the start of a file name, such as weights",
                     prefix);
  }
  return {name.has_parent_path() ? path_inside(model_folder, name.parent_path()) : model_folder,
          stem};
}

std::string SetLocation::weights_name(std::uint32_t id) const {
  return fmt::format("{}_{}.safetensors", stem, id);
}
std::string SetLocation::training_figure_name(std::uint32_t id) const {
  return fmt::format("{}_{}_training.svg", stem, id);
}
std::string SetLocation::confusion_figure_name(std::uint32_t id) const {
  return fmt::format("{}_{}_confusion.svg", stem, id);
}

FolderLock::FolderLock(const fs::path& folder, bool exclusive)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  // A file system without locks, such as some NFS mounts, goes without.
  while (flock(descriptor_, exclusive ? LOCK_EX : LOCK_SH) != 0 && errno == EINTR) continue;
}

FolderLock::~FolderLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

SetReader::SetReader(const SetLocation& location)
    : lock_(location.folder, false), unfinished_(fs::exists(committed_folder(location))) {
  const auto collect = [&](const fs::path& folder) {
    for (const fs::path& file : files_of(location, folder)) {
      const std::string name = file.filename();
      const std::uint32_t id = id_in(location, name);
      if (name == location.weights_name(id)) weights_[id] = file.lexically_normal();
    }
  };
  if (!fs::exists(committed_folder(location) / kRetirePrevious)) collect(location.folder);
  collect(committed_folder(location));
}

SetWriter::SetWriter(SetLocation location) : location_(std::move(location)) {
  fs::create_directories(location_.folder);
  lock_.emplace(location_.folder, true);
  move_into_place(location_);
  fs::remove_all(draft_folder(location_));
  fs::create_directory(draft_folder(location_));
}

SetWriter::~SetWriter() {
  std::error_code ignored;
  fs::remove_all(draft_folder(location_), ignored);
}

void SetWriter::add(const std::string& name, std::string_view bytes) {
  write_file(draft_folder(location_) / name, bytes);
}

void SetWriter::commit() {
  if (!files_of(location_, location_.folder).empty()) {
    fs::create_directory(location_.backup_folder());
    add(std::string(kClearBackup), "");
    add(std::string(kRetirePrevious), "");
  }
  flush_names(draft_folder(location_));
  fs::rename(draft_folder(location_), committed_folder(location_));
  flush_names(location_.folder);
  move_into_place(location_);
}

}  // namespace synapsex::report
