// What the engines share: limits, timing, the console, the host and the rules for halting.
#pragma once

#include <optional>

#include "models/cpu/core.hpp"
#include "sim/engine/engine.hpp"

namespace synapsex::sim {

/// Decides where a debugged run halts.
struct HaltRules {
  const Debugging* debugging = nullptr;
  std::optional<Stop> as_soon_as_possible;

  /// For the instruction at `pc`, which `passed` others have gone before in this run.
  [[nodiscard]] std::optional<Stop> before(std::uint32_t pc, bool in_slot,
                                           std::uint64_t passed) const;
  [[nodiscard]] std::optional<Stop> before(const cpu::Access& access) const;
};

class EngineBase : public Engine {
 public:
  void reset() final { power_on(false); }
  void restart() final { power_on(true); }
  void set_console(Console console) final { console_ = std::move(console); }
  void set_host(npu::HostHandler handler) final { host_ = std::move(handler); }
  Stop run(const RunOptions& options) final;
  [[nodiscard]] Statistics statistics() const final;

 protected:
  virtual void reset_machine(bool keep_installed) = 0;
  /// Nothing if it reaches that cycle.
  virtual std::optional<Stop> advance(std::uint64_t until, Observer* observer) = 0;
  /// The cycles, instructions and comparisons.
  [[nodiscard]] virtual Statistics counts() const = 0;

  bool call_host(isa::Command command, const isa::Operands& operands);
  [[nodiscard]] int read_console() const { return console_.read ? console_.read() : -1; }
  /// A write to Exit or Fault sets `exit_`.
  void write_console(isa::ConsoleRegister reg, std::uint32_t value);

  std::optional<Stop> exit_;
  HaltRules halt_rules_;
  std::uint64_t first_instruction_ = 0;  ///< the count when this run began

 private:
  void power_on(bool keep_installed);
  Stop run_in_slices(const RunOptions& options);

  Console console_;
  npu::HostHandler host_;
  double run_seconds_ = 0;
  double host_seconds_ = 0;
};

std::unique_ptr<Engine> make_tlm_engine(const EngineOptions& options);
/// Both the rtl and the lockstep engine.
std::unique_ptr<Engine> make_rtl_engine(const EngineOptions& options);

}  // namespace synapsex::sim
