#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/regress/round.hpp"
#include "sw/jobs/job.hpp"
#include "sw/report/xml.hpp"

namespace synapsex::jobs {

inline constexpr std::uint64_t kDefaultRegressPrograms = 1000;

struct RegressRequest {
  /// The user's programs, and saved cases. With any, random cases run only if a limit is given.
  std::vector<std::filesystem::path> files;
  std::filesystem::path image;  ///< for the user's programs
  std::uint64_t max_cycles = 100'000'000;

  /// It ends at the first of these two limits. 0 is no limit; with neither, the default count.
  std::uint64_t programs = 0;
  double seconds = 0;
  std::optional<std::uint64_t> round;  ///< runs this one alone
  std::string configuration;           ///< empty: all
  std::uint32_t memory_latency = 0;    ///< 0: random

  std::uint32_t max_failures = 1;
  bool explains = true;                       ///< shrinks each failure, and records its waveform
  std::filesystem::path out = "regress.out";  ///< gets a folder for each failure
  std::filesystem::path junit;
  std::filesystem::path coverage;
};

struct RegressFailure {
  std::string name;
  std::string message;  ///< expected and actual, and where
  std::string set_up;
  std::string replay;  ///< a command line
  /// These are empty unless it was explained.
  std::string shrunk;  ///< the instructions that are left, or the job
  std::size_t instructions = 0;
  double shrink_seconds = 0;  ///< of CPU time
  std::filesystem::path file;
  std::filesystem::path dump;
  std::filesystem::path view;

  /// All of the above, for people.
  [[nodiscard]] std::string text() const;
};

struct RegressResult {
  sim::Totals totals;
  double seconds = 0;
  std::vector<RegressFailure> failures;
  std::vector<report::TestCase> tests;
  std::string coverage_summary;

  [[nodiscard]] bool passed() const { return failures.empty() && totals.instructions > 0; }
};

/// Programs and NPU jobs, on the RTL against the models. Throws InputError if the checkout's RTL is
/// not what this program was built from.
RegressResult regress(const Settings& settings, const RegressRequest& request,
                      const Observer& observer);

}  // namespace synapsex::jobs
