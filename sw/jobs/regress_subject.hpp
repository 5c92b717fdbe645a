// A file that the regression runs: a user's program, or a saved case.
#pragma once

#include <filesystem>
#include <vector>

#include "models/image/image.hpp"
#include "sim/trace/recorder.hpp"
#include "sw/jobs/regress.hpp"

namespace synapsex::jobs {

struct Subject {
  std::filesystem::path file;
  sim::SetUp set_up;
  bool is_case = false;  ///< it runs bare, and not on the boot ROM
  std::filesystem::path image;
  std::uint64_t max_cycles = 0;
  bool measures_coverage = false;

  void fields(auto& archive) {
    archive(file, set_up, is_case, image, max_cycles, measures_coverage);
  }
};

/// A case once, in its own set-up; a program in each configuration, calmly and then disturbed.
/// Throws InputError if a file does not assemble.
std::vector<Subject> subjects_of(const Settings& settings, const RegressRequest& request);

struct Watching {
  sim::Coverage* coverage = nullptr;
  const sim::WaveRequest* waves = nullptr;
  sim::Recording* recording = nullptr;  ///< with `waves`
};

/// A failure's message names the source line. A user's program also fails by a fault or an exit
/// code other than 0.
sim::Verdict run_subject(const Settings& settings, const Subject& subject,
                         const Watching& watching = {});

sim::Recording record_subject(const Settings& settings, const Subject& subject,
                              const sim::WaveRequest& waves);

}  // namespace synapsex::jobs
