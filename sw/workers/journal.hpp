// The results of a run so far, on disk, so that the same run can go on after a kill. docs/scale.md
// gives the format.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "models/base/stopwatch.hpp"
#include "sw/workers/fingerprint.hpp"

namespace synapsex::workers {

inline constexpr std::uint64_t kMaxJournalBytes = std::uint64_t{2} << 30;

inline constexpr std::string_view kResumingNote =
    "resuming a run that was stopped; --restart would begin it again";
std::string cannot_resume_note(std::string_view cause);

/// For a destructor: true if an interrupt or an exception is ending the run.
bool is_stopping(const std::atomic<bool>* interrupt);

struct JournalOptions {
  std::filesystem::path folder;  ///< empty: keep nothing
  /// All that the results depend on, besides the build and the requests themselves.
  std::string identity;
  bool restart = false;  ///< discard what an earlier run left
  const std::atomic<bool>* interrupt = nullptr;
  std::function<void(std::string_view)> note = [](std::string_view) {};
  std::uint64_t build = build_fingerprint();

  [[nodiscard]] std::filesystem::path file() const;
};

/// One journal serves all the batches of a run. Losing it costs time and nothing else, so no
/// failure here is an error.
class Journal {
 public:
  explicit Journal(JournalOptions options);
  /// Removes the file, unless an interrupt or an exception is ending the run.
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  /// The next result on file, if it answers this request. After one miss there are no more.
  std::optional<std::string> recall(std::string_view request);
  void record(std::string_view request, std::string_view result);
  /// How long the run has lasted, with the time that earlier runs took for what was recalled.
  [[nodiscard]] double seconds() const;

 private:
  std::optional<std::string> read(std::string_view request);
  void append(std::string_view request, std::string_view result);
  void give_up(std::string_view cause);

  JournalOptions options_;
  int file_ = -1;
  std::uint64_t size_ = 0;      ///< of what is still worth reading
  std::uint64_t position_ = 0;  ///< past the last record read or written
  bool writable_ = true;
  bool has_results_ = false;
  double earlier_seconds_ = 0;
  Stopwatch stopwatch_;
};

}  // namespace synapsex::workers
