// The state of a job's training runs, in the user's cache folder, so that the same job can go on
// after a kill. docs/scale.md says when it is saved.
#pragma once

#include <cstdint>
#include <filesystem>
#include <future>
#include <map>
#include <set>
#include <string>

#include "models/base/stopwatch.hpp"
#include "models/nn/keeper.hpp"
#include "sw/jobs/resume.hpp"

namespace synapsex::jobs {

/// Losing a state costs time and nothing else, so no failure here is an error.
class TrainingKeeper final : public nn::Keeper {
 public:
  TrainingKeeper(const Settings& settings, Observer observer);
  /// Removes the files, unless an interrupt or an exception is ending the job.
  ~TrainingKeeper() override;

  /// Before each run.
  void begin(const RunIdentity& identity);
  bool restore(const State& state) override;
  void offer(const State& state, Moment moment) override;
  /// Ends the thread that writes, as is due before a fork.
  void wait();

 private:
  using Files = std::map<std::filesystem::path, std::string>;

  [[nodiscard]] double seconds_between_saves() const;
  [[nodiscard]] bool is_writing() const;
  void take(const State& state, Moment moment);
  void start_writing();
  void give_up(std::string_view cause);
  void remove_files() const;

  Settings settings_;
  Observer observer_;
  std::filesystem::path file_;  ///< of the present run; empty: keep nothing
  std::set<std::filesystem::path> stems_;
  bool resumed_ = false;
  bool writable_ = true;
  Stopwatch age_;
  double last_save_ = 0;
  std::uint64_t ended_bytes_ = 0;  ///< of the runs that have ended
  Files unwritten_;
  std::future<void> writing_;
};

}  // namespace synapsex::jobs
