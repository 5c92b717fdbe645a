// What every job takes. A job is a function from a request to a result; it prints nothing, so the
// command line and the GUI can both call it.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

namespace synapsex::jobs {

/// The shared options.
struct Settings {
  std::string engine = "rtl";
  std::string configuration = "default";
  std::filesystem::path model = ".";
  std::uint64_t seed = 1;
  int jobs = available_cores();  ///< worker processes or threads
  std::uint32_t memory_latency = 20;
  std::filesystem::path vcd;
  std::filesystem::path fst;
  bool restart = false;  ///< rather than resume a run that was stopped
  double save_every =
      0;  ///< seconds between saves of training's state; 0: to suit the run's length

  static int available_cores();
  /// The seed as the NPU's register holds it.
  [[nodiscard]] std::uint32_t mask_seed() const { return seed ^ seed >> 32; }
  void fields(auto& archive) {
    archive(engine, configuration, model, seed, jobs, memory_latency, vcd, fst);
  }
};

struct Progress {
  std::string stage;
  double fraction = 0;
  std::string detail;
};

/// How a job speaks while it runs, and learns that it should stop. Called on the job's thread.
struct Observer {
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  /// A line that the user should see: a choice made for them, a skipped file.
  std::function<void(std::string_view)> note = [](std::string_view) {};
  /// Any thread, or a signal handler, may set it.
  const std::atomic<bool>* interrupt = nullptr;

  [[nodiscard]] bool cancelled() const { return interrupt != nullptr && *interrupt; }
};

/// A file that ships with the program, such as "asm/training.asm": installed under
/// ../share/synapsex from the executable, or else in the checkout that built it.
std::filesystem::path shipped_file(const std::filesystem::path& name);

/// Throws InputError if writing `output` would replace one of `inputs`.
void refuse_to_replace(const std::filesystem::path& output,
                       std::initializer_list<std::filesystem::path> inputs);

}  // namespace synapsex::jobs
