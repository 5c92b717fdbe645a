#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/cpu/core.hpp"
#include "models/isa/instructions.hpp"
#include "models/tlm/platform.hpp"
#include "sim/engine/npu_counts.hpp"
#include "sim/engine/npu_outcome.hpp"
#include "sim/engine/verilated_soc.hpp"

namespace synapsex::sim {

/// Runs the models behind the RTL and compares the two. The RTL leads: the models take its
/// interrupts, its console input and whatever else depends on time.
class Lockstep final : private Memory, private cpu::Bus {
 public:
  Lockstep(const EngineOptions& options, const Signals& signals, tlm::Storage& rtl_storage,
           npu::HostHandler host);

  void reset(bool keep_installed);
  void set_registers(const isa::Registers& registers) { core_.set_registers(registers); }
  /// The RTL's memory. share_writes() copies what was written through it to the model's.
  Memory& memory() { return *this; }
  void share_writes();
  /// Called by both sides: the first runs the command, and the second must ask for the same.
  bool host_command(isa::Command command, const isa::Operands& operands);

  /// Call it after every cycle. False at a mismatch.
  bool check(bool retires) {
    if (retires) check_retirement();
    if (rtl_job_running_ || *signals_.npu_busy != 0) watch_npu();
    return !mismatch_;
  }
  /// Compares all the registers of a halted CPU.
  bool check_halted(const isa::Registers& rtl);
  [[nodiscard]] Stop mismatch() const { return mismatch_.value_or(Stop{StopReason::kMismatch}); }

  [[nodiscard]] std::uint64_t instructions_compared() const { return core_.instructions(); }
  [[nodiscard]] std::uint64_t npu_jobs_compared() const { return jobs_compared_; }

 private:
  struct HostCall {
    isa::Command command;
    isa::Operands operands;
    bool succeeded;
  };

  const std::uint8_t* readable(std::uint32_t address, std::uint32_t size) override;
  std::uint8_t* writable(std::uint32_t address, std::uint32_t size) override;
  bool install(std::uint32_t address, const SharedBytes& bytes) override;
  bool transfer(cpu::Access& access, std::uint64_t& cycle) override;

  void check_retirement();
  bool interrupt_pending();
  void check_waking(const isa::Retirement& rtl);
  void check_interrupts(const isa::Retirement& rtl);
  [[nodiscard]] std::uint32_t bits_that_depend_on_time(const isa::Retirement& retirement) const;
  void check_counter(const isa::Retirement& rtl);
  void watch_npu();
  void compare_jobs();
  std::uint32_t read_npu(isa::NpuRegister reg);
  std::string locate_output(std::uint32_t address);
  void copy_from_rtl(isa::Region region);
  void fail(std::uint32_t pc, std::string message, bool in_npu = false);

  const Signals& signals_;
  const std::uint32_t bus_bytes_;
  tlm::Storage& rtl_storage_;
  npu::HostHandler host_;
  tlm::Storage storage_;
  tlm::Platform platform_;
  cpu::Core core_{*this};

  std::vector<isa::Region> unshared_;
  std::optional<HostCall> host_call_;
  std::optional<Stop> mismatch_;
  int interrupt_overdue_ = 0;

  NpuOutcome rtl_job_;
  NpuOutcome model_job_;
  NpuCounts running_counts_;
  NpuCounts counts_;  ///< of the last command that both sides have ended
  bool rtl_job_running_ = false;
  bool rtl_job_done_ = false;
  bool model_job_done_ = false;
  std::uint32_t job_pc_ = 0;
  std::uint32_t job_command_ = 0;
  /// Until this many instructions have retired, the CPU may be seeing a no_wait command at work.
  std::uint64_t job_visible_until_ = 0;
  std::vector<isa::Region> job_output_;
  std::uint64_t jobs_compared_ = 0;
  std::uint32_t wait_word_ = isa::encode(isa::Op::kWait);
};

}  // namespace synapsex::sim
