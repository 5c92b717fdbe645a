// The SoC behind one interface, whether the RTL, the models or both run it.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/base/memory.hpp"
#include "models/isa/configuration.hpp"
#include "models/isa/cpu_state.hpp"
#include "models/npu/device.hpp"

namespace synapsex::sim {

enum class EngineKind { kRtl, kTlm, kLockstep };

/// From "rtl", "tlm" or "lockstep". Throws InputError for any other name.
EngineKind engine_kind(std::string_view name);

inline constexpr std::uint32_t kMaxMemoryLatency = 1000;

struct EngineOptions {
  EngineKind kind = EngineKind::kRtl;
  isa::Configuration configuration = isa::configuration();
  std::uint32_t memory_latency = 20;  ///< cycles from a request to its answer; at least 1
  bool random_stalls = false;         ///< on the external memory port
  bool random_power_up = false;       ///< of what reset leaves alone; implies `checked`
  bool checked = false;               ///< the build with assertions, which waves need
  std::uint64_t seed = 1;
};

struct Console {
  /// The next byte, or -1 at the end of input. Unset, input is empty.
  std::function<int()> read;
  /// Unset, output is dropped.
  std::function<void(char byte, bool is_error)> write;
};

/// Watches a run. The tlm engine has no stalls to report but the NPU's.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Returning false ends the run with kPaused. `cycle` counts from reset.
  virtual bool retired(const isa::Retirement& retirement, std::uint64_t cycle) = 0;
  /// Cycles in which nothing retired. They delayed the next instruction to retire.
  virtual void stalled(isa::Stall /*cause*/, std::uint64_t /*cycles*/) {}
};

struct Watchpoint {
  isa::Region bytes;
  bool on_read = false;
  bool on_write = true;
};

/// Halts come before an instruction has any effect. One in a delay slot halts at its branch, and
/// the instruction at which a run resumes is not checked against the breakpoints.
struct Debugging {
  std::vector<std::uint32_t> breakpoints;
  std::vector<Watchpoint> watchpoints;
  bool step = false;  ///< halt after one instruction, or after a branch and its delay slot
};

struct RunOptions {
  std::uint64_t max_cycles = 0;                  ///< for this call; 0 for no limit
  const std::atomic<bool>* interrupt = nullptr;  ///< polled; for Ctrl-C
  Observer* observer = nullptr;
  /// With this, the CPU is also halted cleanly at the cycle limit and by `interrupt`.
  const Debugging* debugging = nullptr;
  /// How long past the limit such a halt may take before the run ends without it; 0 for ever.
  std::uint64_t halting_cycles = 0;
};

enum class StopReason {
  kExit,   ///< the program wrote the console's Exit register
  kFault,  ///< it wrote Fault; registers() has the cause, the EPC and the bad address
  kCycleLimit,
  kInterrupted,
  kPaused,
  kBreakpoint,
  kWatchpoint,
  kStep,
  kMismatch,  ///< the RTL differs from the models, or broke an assertion
};

struct Stop {
  StopReason reason;
  std::uint32_t value =
      0;  ///< what was written to Exit or Fault; the watched address; the pc of a mismatch
  std::string message;  ///< for kMismatch, what differs
  bool in_npu = false;  ///< and whether that is the outcome of an NPU command
};

/// All since reset.
struct Statistics {
  std::uint64_t cycles = 0;  ///< an estimate on the tlm engine
  std::uint64_t instructions = 0;
  std::uint64_t instructions_compared = 0;
  std::uint64_t npu_jobs_compared = 0;
  double sim_seconds = 0;  ///< in run, without host_seconds
  double host_seconds = 0;
};

struct WaveOptions {
  /// Receives the VCD text, piece by piece. A cycle takes 10 ns and starts at its rising edge.
  std::function<void(std::string_view)> write;
  std::vector<std::string> scopes;  ///< such as "soc.cpu"; empty for all
};

/// A process may hold several engines, all on one thread.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Back to power-on: registers and all memory but the ROM are zero, and the CPU is at the reset
  /// vector. It costs only the pages that were touched. A new engine is in this state.
  virtual void reset() = 0;
  /// The same, except that external memory keeps what Memory::install put there and nothing has
  /// written since. Installing those bytes again then costs only the pages that were written.
  virtual void restart() = 0;

  /// RAM, external memory and the ROM, which is loaded this way too. In lockstep, bytes written
  /// through writable() reach both sides before either runs again.
  virtual Memory& memory() = 0;
  /// These throw InputError unless all the bytes lie in one memory.
  void write(std::uint32_t address, std::span<const std::uint8_t> bytes);
  void write_words(std::uint32_t address, std::span<const std::uint32_t> words);
  std::vector<std::uint8_t> read(std::uint32_t address, std::uint32_t size);

  virtual void set_console(Console console) = 0;
  /// The handler works on memory(). What it throws comes out of run(); reset before running again.
  virtual void set_host(npu::HostHandler handler) = 0;

  /// Runs on from where the last call stopped. Stopping at the cycle limit, by `interrupt` or by
  /// the observer leaves the timing as it would have been.
  virtual Stop run(const RunOptions& options = {}) = 0;

  virtual isa::Registers registers() = 0;
  /// Only while the CPU is halted: after reset, kExit, kFault, or a run with `debugging`.
  virtual void set_registers(const isa::Registers& registers) = 0;
  [[nodiscard]] virtual Statistics statistics() const = 0;

  /// Dumps every cycle that runs until stop_waves(). Needs `checked`, and the RTL.
  virtual void start_waves(const WaveOptions& options) = 0;
  virtual void stop_waves() = 0;

  /// Replaces `random_stalls` and their seed, from the next reset on. 0 is no stalls.
  virtual void set_stalls(std::uint64_t /*seed*/) {}
  /// Verilator's line and toggle counts so far, in its own format. Only the RTL of the coverage
  /// build has them; any other engine returns false.
  virtual bool write_coverage(const std::filesystem::path& /*file*/) { return false; }
};

std::unique_ptr<Engine> make_engine(const EngineOptions& options);

}  // namespace synapsex::sim
