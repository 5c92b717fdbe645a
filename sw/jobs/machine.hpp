// An engine with the boot ROM in it, which runs one program after another.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/image/image.hpp"
#include "sim/engine/engine.hpp"
#include "sim/trace/recorder.hpp"
#include "sw/jobs/job.hpp"

namespace synapsex::jobs {

/// One ELF file, or source files, which may `.include "synapsex.inc"`. Throws InputError.
Image load_program(const std::vector<std::filesystem::path>& files);

inline constexpr std::uint64_t kDefaultMaxCycles = 100'000'000;

enum class Ending { kExit, kFault, kCycleLimit, kInterrupted, kMismatch };

struct Outcome {
  Ending ending = Ending::kExit;
  int exit_code = 0;
  /// Unless the program exited: the source line, the cause and the pc.
  std::string message;
  isa::Registers registers;  ///< after a fault, as they were at the faulting instruction
  sim::Statistics statistics;

  [[nodiscard]] std::uint32_t result() const;  ///< $t9
  /// Throws std::runtime_error with the message, unless the program exited with code 0.
  void require_success() const;
};

/// For a console to throw when Ctrl-C ends its wait, which the program must not take for input.
struct InputInterrupted {};

class Machine {
 public:
  /// With `settings.vcd` or `settings.fst`, the first run is recorded, within `waves`. So give
  /// those to one machine only, and clear them for the other workers.
  explicit Machine(const Settings& settings, sim::WaveRequest waves = {});
  /// On an engine of the caller's making.
  Machine(const Settings& settings, std::unique_ptr<sim::Engine> engine,
          sim::WaveRequest waves = {});

  /// For set_host, set_console and memory.
  sim::Engine& engine() { return *engine_; }

  /// Resets the engine, which clears its memory, and loads the program. `image` must outlive the
  /// run. The boot ROM gives the NPU the seed of the settings, and `passes` unless that is 0.
  void load(const Image& image, std::uint32_t passes = 0);

  /// Runs the loaded program to its end; `max_cycles` of 0 is no limit. An InputError of the host
  /// handler comes out with the OP_NEUR's file and line in front.
  Outcome run(const Observer& observer, std::uint64_t max_cycles = kDefaultMaxCycles,
              sim::Observer* watcher = nullptr);

  /// Calls `work`, which runs the engine, and adds that file and line. InputInterrupted becomes a
  /// stop.
  sim::Stop guard(const std::function<sim::Stop()>& work);
  /// What a stop of engine().run() means for the loaded program.
  Outcome explain(const sim::Stop& stop);
  /// What the first run will record.
  sim::WaveRequest& waves() { return waves_; }
  /// Empty unless a run was to be recorded.
  [[nodiscard]] const std::optional<sim::Recording>& recording() const { return recording_; }

 private:
  std::uint32_t seed_;
  std::unique_ptr<sim::Engine> engine_;
  const Image* image_ = nullptr;
  sim::WaveRequest waves_;
  std::optional<sim::Recording> recording_;
};

}  // namespace synapsex::jobs
