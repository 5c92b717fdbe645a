// Runs an engine, and writes the waveform of a window of that run.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/image/image.hpp"
#include "sim/trace/wave_file.hpp"

namespace synapsex::sim {

/// The first time that the instruction at a label retired within the window.
struct Marker {
  std::string name;
  std::uint64_t cycle = 0;
};

struct Recording {
  std::uint64_t first_cycle = 0;
  std::uint64_t cycles = 0;       ///< 0 if the run ended before the window, which leaves no file
  bool capped = false;            ///< the size limit ended it
  std::uint64_t entry_cycle = 0;  ///< in which the first instruction outside the boot ROM retired
  std::optional<std::uint64_t> opening_cycle;  ///< where a view should open, if not at the start
  std::vector<Marker> markers;
  std::vector<WatchedWord> words;
  std::string header;  ///< the VCD's declarations
};

/// Runs a checked engine from reset, as Engine::run does.
Stop record(Engine& engine, const Image& image, const WaveRequest& request,
            const RunOptions& options, Recording& recording);

/// What opens a window.
struct Trigger {
  std::optional<std::uint32_t> address;  ///< the instruction there
  std::optional<isa::Command> command;
  bool mismatch = false;

  [[nodiscard]] bool wanted() const { return address || command || mismatch; }
};

/// Runs until the trigger, and then sets `cycle` to the one just before it. A waveform has to show
/// what led up to it, so the caller runs the program again to record.
Stop find_trigger(Engine& engine, const Trigger& trigger, RunOptions options,
                  std::optional<std::uint64_t>& cycle);

/// Passes what it sees on to several observers, of which any may be null.
class Observers : public Observer {
 public:
  Observers(std::initializer_list<Observer*> all);
  /// Null if there is nobody to tell, which keeps the engine on its fast path.
  Observer* get() { return all_.empty() ? nullptr : this; }
  bool retired(const isa::Retirement& retirement, std::uint64_t cycle) override;
  void stalled(isa::Stall cause, std::uint64_t cycles) override;

 private:
  std::vector<Observer*> all_;
};

}  // namespace synapsex::sim
