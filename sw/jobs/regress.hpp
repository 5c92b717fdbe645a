#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sw/jobs/job.hpp"

namespace synapsex::jobs {

inline constexpr std::uint64_t kDefaultRegressPrograms = 1000;
inline constexpr std::size_t kMaxRegressFailures = 5;

struct RegressRequest {
  /// It ends at the first of these two limits. 0 is no limit; with neither, the default count.
  std::uint64_t programs = 0;
  double seconds = 0;
  std::optional<std::uint64_t>
      round;                  ///< runs this one alone, and may dump the waves of its last case
  std::string configuration;  ///< empty: all
  std::uint32_t memory_latency = 0;  ///< 0: random
};

struct RegressResult {
  struct Failure {
    std::uint64_t round;
    std::string message;
  };

  std::uint64_t programs = 0;
  std::uint64_t instructions_compared = 0;
  std::uint64_t npu_jobs_compared = 0;
  std::uint64_t cycles = 0;
  double seconds = 0;
  std::vector<Failure> failures;  ///< it stops at kMaxRegressFailures

  [[nodiscard]] bool passed() const {
    return failures.empty() && instructions_compared > 0 && npu_jobs_compared > 0;
  }
};

/// Random programs and NPU jobs, on the RTL against the models.
RegressResult regress(const Settings& settings, const RegressRequest& request,
                      const Observer& observer);

}  // namespace synapsex::jobs
