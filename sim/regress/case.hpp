// A case is a bare program and the set-up that it runs in. An NPU job becomes a program too, so
// every case runs, is saved and replays in one way.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/base/bytes.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/machine_code.hpp"

namespace synapsex::sim {

struct SetUp {
  std::string configuration = "default";
  std::uint32_t memory_latency = 20;
  std::uint32_t stalls = 0;    ///< the seed of random stalls; 0 for none
  std::uint32_t power_up = 0;  ///< the seed of a random power-up state; 0 for zeros
  std::uint32_t halts = 0;     ///< cycles between a debugger's halts; 0 for none
  std::uint32_t reset = 0;     ///< a first run is cut off by a reset after this many cycles

  /// A lockstep engine, for this configuration, latency and power-up.
  [[nodiscard]] std::unique_ptr<Engine> make_engine(bool for_waves = false) const;
  bool operator==(const SetUp&) const = default;
  void fields(auto& archive) {
    archive(configuration, memory_latency, stalls, power_up, halts, reset);
  }
};

struct Bytes {
  std::uint32_t address;
  std::vector<std::uint8_t> data;

  template <typename Record>
  static Bytes of(std::uint32_t address, const std::vector<Record>& records) {
    const std::span bytes = bytes_of(records);
    return {address, {bytes.begin(), bytes.end()}};
  }
};

inline constexpr std::uint32_t kHandlerAddress = isa::kKernelText.base + 0x180;

/// It has a ROM that only jumps, through $k0: to `code` at reset, and to `handler` at an exception.
/// The last word of each is a write to Exit.
struct Program {
  MachineCode code{isa::kText.base};
  MachineCode handler{kHandlerAddress};
  std::vector<Bytes> data;

  [[nodiscard]] Bytes rom() const;
  /// Also connects a host that takes any command, and fails it if its first operand is odd.
  void load_into(Engine& engine) const;
  /// Without the two that exit.
  [[nodiscard]] std::size_t instructions() const {
    return code.words.size() + handler.words.size() - 2;
  }
};

struct Verdict {
  enum Kind { kAgrees, kCpuDiffers, kNpuDiffers, kHangs };

  Kind kind = kAgrees;
  Stop stop{StopReason::kExit};  ///< of a failure: the pc as its value, and the message
  std::uint64_t cycle = 0;       ///< of a failure; for a hang, of the last retirement
  Statistics counts;

  [[nodiscard]] bool failed() const { return kind != kAgrees; }
};

struct Trial {
  std::uint64_t max_cycles = 0;  ///< 0: several times what the slowest random case takes
  Observer* observer = nullptr;
  /// The console's input. A bare program's is fixed.
  std::string_view input = std::string_view("\0\001Az\177\200\252\377", 8);
  /// A user's NPU commands may take any time, so only `max_cycles` makes theirs a hang.
  bool stops_when_stuck = true;
};

/// Resets the engine and loads the program.
void prepare(Engine& engine, const SetUp& set_up, const Program& program);
/// Runs what is loaded to its end, and checks the clocks and the console too.
Verdict judge(Engine& engine, const SetUp& set_up, const Trial& trial = {});
/// Both steps.
Verdict run_case(Engine& engine, const SetUp& set_up, const Program& program,
                 const Trial& trial = {});

}  // namespace synapsex::sim
