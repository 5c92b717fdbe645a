// How a long job goes on after a kill: it names all that its results depend on, and gets a journal.
#pragma once

#include <filesystem>
#include <string>

#include "models/base/bytes.hpp"
#include "models/image/image.hpp"
#include "sw/jobs/job.hpp"
#include "sw/workers/archive.hpp"
#include "sw/workers/journal.hpp"

namespace synapsex::jobs {

class RunIdentity {
 public:
  /// Takes every setting that can change a result. A run that records waves is not resumed.
  RunIdentity(std::string_view job, const Settings& settings);

  /// Anything that workers::pack takes.
  void add(const auto&... values) { ((bytes_ += workers::pack(values)), ...); }
  /// By their hash, for large arrays of plain data with no padding.
  void add_contents(const auto&... arrays) {
    add(std::hash<std::string_view>{}(chars_of(arrays))...);
  }
  /// By its state on disk, so that it need not be read.
  void add_file(const std::filesystem::path& file);
  void add_code(const Image& program);
  /// The code, and the weight files that it can load, by its own names or by `prefix`.
  void add_program(const Image& program, const std::string& prefix = "");

  /// For a workers::Journal in the user's cache folder.
  [[nodiscard]] workers::JournalOptions journal(const Observer& observer) const;
  /// A name in that folder, which is the same for every build. Empty if the run is not to be kept.
  [[nodiscard]] std::filesystem::path cache_file(std::string_view extension) const;

 private:
  [[nodiscard]] std::filesystem::path folder() const;

  Settings settings_;
  std::string bytes_;
  bool certain_;
};

}  // namespace synapsex::jobs
