#include "sw/jobs/resume.hpp"

#include <fmt/core.h>

#include <set>

#include "sw/data/cache.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;

/// The model folder may be a home folder, so only the sub-folders that `names` mentions are read.
std::set<fs::path> weight_files(const fs::path& model_folder, std::string_view names) {
  std::set<fs::path> files;
  std::error_code unreadable;
  for (fs::recursive_directory_iterator entry(model_folder,
                                              fs::directory_options::follow_directory_symlink |
                                                  fs::directory_options::skip_permission_denied,
                                              unreadable);
       entry != fs::end(entry); entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    if (name.ends_with(".safetensors") || name.ends_with("_meta.json")) files.insert(*entry);
    if (names.find(name + '/') == std::string_view::npos) entry.disable_recursion_pending();
  }
  return files;
}

}  // namespace

RunIdentity::RunIdentity(std::string_view job, const Settings& settings)
    : settings_(settings), bytes_(job), certain_(settings.vcd.empty() && settings.fst.empty()) {
  add(settings.engine, settings.configuration, settings.seed, settings.memory_latency);
}

void RunIdentity::add_file(const fs::path& file) {
  const data::Stamp stamp = data::settled_stamp(file);
  std::error_code missing;
  if (stamp == data::kNoStamp && fs::exists(file, missing)) certain_ = false;
  add(stamp);
}

void RunIdentity::add_code(const Image& program) {
  add(program.entry, program.assembled);
  for (const Segment& segment : program.segments) {
    add(segment.address, segment.bytes, segment.zero_bytes, segment.executable);
  }
  for (const SourceFile& source : program.files) add(source.path, source.lines);
}

void RunIdentity::add_program(const Image& program, const std::string& prefix) {
  add_code(program);
  add(prefix);
  std::string names = prefix;
  for (const Segment& segment : program.segments) names += chars_of(segment.bytes);
  for (const fs::path& file : weight_files(settings_.model, names)) {
    add(file);
    add_file(file);
  }
}

workers::JournalOptions RunIdentity::journal(const Observer& observer) const {
  data::remove_unused_cache_files();
  return {folder(), bytes_, settings_.restart, observer.interrupt, observer.note};
}

fs::path RunIdentity::cache_file(std::string_view extension) const {
  if (folder().empty()) return {};
  return folder() / fmt::format("{:016x}{}", std::hash<std::string>{}(bytes_), extension);
}

fs::path RunIdentity::folder() const { return certain_ ? data::cache_folder() : fs::path(); }

}  // namespace synapsex::jobs
