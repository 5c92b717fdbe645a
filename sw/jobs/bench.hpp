// The accelerator's throughput, and what other hardware would give.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/bench/measure.hpp"
#include "sim/bench/sweep.hpp"
#include "sw/jobs/job.hpp"

namespace synapsex::jobs {

/// With no workload chosen, the standard ones run.
struct BenchRequest {
  std::vector<std::string> only;
  std::vector<std::string> gemms;
  std::filesystem::path shapes;
  std::vector<std::filesystem::path> networks;  ///< weight files
  int random_gemms = 0;
  std::uint32_t passes = 10;

  void fields(auto& archive) { archive(only, gemms, shapes, networks, random_gemms, passes); }
};

/// The waveform of the settings, if any, is the first workload's.
std::vector<sim::Measurement> bench(const Settings& settings, const BenchRequest& request,
                                    const Observer& observer);

struct SweepRow {
  std::string workload;
  sim::DesignPoint point;
  std::optional<std::uint64_t> cycles;  ///< none if the workload does not fit
  bool estimated = true;                ///< false: counted by the RTL
  double speedup = 0;                   ///< over the baseline
  std::string limited_by;
  std::string mismatch;
};

std::vector<SweepRow> sweep(const Settings& settings, const BenchRequest& request,
                            const Observer& observer);

}  // namespace synapsex::jobs
