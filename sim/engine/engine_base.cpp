#include "sim/engine/engine_base.hpp"

#include <algorithm>

#include "models/base/stopwatch.hpp"

namespace synapsex::sim {
namespace {

/// Adds its lifetime to a total.
class Timed {
 public:
  explicit Timed(double& seconds) : seconds_(seconds) {}
  ~Timed() { seconds_ += stopwatch_.seconds(); }

 private:
  double& seconds_;
  Stopwatch stopwatch_;
};

}  // namespace

std::optional<Stop> HaltRules::before(std::uint32_t pc, bool in_slot, std::uint64_t passed) const {
  if (as_soon_as_possible) return as_soon_as_possible;
  if (passed == 0 || (passed == 1 && in_slot)) return std::nullopt;
  if (debugging->step) return Stop{StopReason::kStep};
  if (std::ranges::count(debugging->breakpoints, pc) == 0) return std::nullopt;
  return Stop{StopReason::kBreakpoint, pc};
}

std::optional<Stop> HaltRules::before(const cpu::Access& access) const {
  for (const Watchpoint& watched : debugging->watchpoints) {
    if (!(access.write ? watched.on_write : watched.on_read)) continue;
    for (std::uint32_t lane = 0; lane < 4; ++lane) {
      if ((access.lanes >> lane & 1) != 0 && watched.bytes.contains(access.address + lane)) {
        return Stop{StopReason::kWatchpoint, access.address + lane};
      }
    }
  }
  return std::nullopt;
}

void EngineBase::power_on(bool keep_installed) {
  exit_.reset();
  run_seconds_ = host_seconds_ = 0;
  reset_machine(keep_installed);
}

Stop EngineBase::run(const RunOptions& options) {
  const Timed timed(run_seconds_);
  halt_rules_ = {options.debugging};
  first_instruction_ = counts().instructions;
  return run_in_slices(options);
}

Stop EngineBase::run_in_slices(const RunOptions& options) {
  constexpr std::uint64_t kCyclesBetweenPolls = 1 << 16;
  std::uint64_t cycle = counts().cycles;
  const bool limited = options.max_cycles != 0 && options.max_cycles < cpu::kNever - cycle;
  const std::uint64_t limit = limited ? cycle + options.max_cycles : cpu::kNever;
  for (;; cycle = counts().cycles) {
    const bool interrupted = options.interrupt != nullptr && *options.interrupt;
    std::uint64_t until = cycle + kCyclesBetweenPolls;
    if (interrupted || cycle >= limit) {
      Stop stop{interrupted ? StopReason::kInterrupted : StopReason::kCycleLimit};
      const bool overdue =
          options.halting_cycles != 0 && cycle >= limit && cycle - limit >= options.halting_cycles;
      if (options.debugging == nullptr || overdue) return stop;
      halt_rules_.as_soon_as_possible = stop;
    } else {
      until = std::min(until, limit);
    }
    if (std::optional<Stop> stop = advance(until, options.observer)) return *stop;
  }
}

Statistics EngineBase::statistics() const {
  Statistics statistics = counts();
  statistics.sim_seconds = run_seconds_ - host_seconds_;
  statistics.host_seconds = host_seconds_;
  return statistics;
}

bool EngineBase::call_host(isa::Command command, const isa::Operands& operands) {
  const Timed timed(host_seconds_);
  return host_ && host_(command, operands);
}

void EngineBase::write_console(isa::ConsoleRegister reg, std::uint32_t value) {
  using enum isa::ConsoleRegister;
  if (reg == kExit) exit_ = Stop{StopReason::kExit, value};
  if (reg == kFault) exit_ = Stop{StopReason::kFault, value};
  if ((reg == kOutput || reg == kErrorOutput) && console_.write) {
    console_.write(static_cast<char>(value), reg == kErrorOutput);
  }
}

}  // namespace synapsex::sim
