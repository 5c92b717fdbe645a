// The testbench. It loads memory, serves the SoC's outside ports and watches; the RTL computes.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/tlm/platform.hpp"
#include "sim/engine/engine_base.hpp"
#include "sim/engine/external_memory.hpp"
#include "sim/engine/lockstep.hpp"
#include "sim/engine/pipeline.hpp"
#include "sim/engine/verilated_soc.hpp"

namespace synapsex::sim {
namespace {

// The layouts of wb_req_t and wb_rsp_t.
constexpr int kRequestData = 0;
constexpr int kRequestAddress = 1;
constexpr int kRequestControl = 2;
constexpr std::uint32_t kControlWrite = 1U << 4;
constexpr std::uint32_t kControlStrobe = 1U << 5;
constexpr std::uint64_t kResponseError = std::uint64_t{1} << 32;
constexpr std::uint64_t kResponseAck = std::uint64_t{1} << 33;

constexpr std::uint8_t kThrottleData = 2;
constexpr int kResetCycles = 4;

bool occupied(const std::uint8_t* stall) { return isa::Stall{*stall} == isa::Stall::kNone; }

class RtlEngine final : public EngineBase, public PipelineProbe {
 public:
  explicit RtlEngine(const EngineOptions& options)
      : soc_(make_verilated_soc(options)),
        signals_(soc_->signals()),
        storage_(reinterpret_cast<std::uint8_t*>(signals_.ram),
                 reinterpret_cast<std::uint8_t*>(signals_.rom)),
        external_(options, signals_, storage_),
        bridge_(options.configuration, options.memory_latency, storage_,
                {.host = std::bind_front(&RtlEngine::host_command, this)}) {
    if (options.kind == EngineKind::kLockstep) {
      lockstep_ = std::make_unique<Lockstep>(options, signals_, storage_,
                                             std::bind_front(&RtlEngine::call_host, this));
    }
  }

  Memory& memory() override { return lockstep_ ? lockstep_->memory() : storage_; }

  isa::Registers registers() override {
    isa::Registers registers{.hi = *signals_.hi,
                             .lo = *signals_.lo,
                             .pc = oldest_pc(),
                             .status = *signals_.status,
                             .cause = *signals_.cause,
                             .epc = *signals_.epc,
                             .bad_address = *signals_.bad_address};
    std::copy_n(signals_.gpr, registers.gpr.size(), registers.gpr.begin());
    // The instruction that retires in this cycle writes its register at the next edge.
    if (occupied(signals_.stall)) registers.gpr[retirement().destination] = retirement().value;
    return registers;
  }

  void set_registers(const isa::Registers& registers) override {
    if (*signals_.halted == 0) throw std::logic_error("registers are set only while halted");
    std::copy(registers.gpr.begin() + 1, registers.gpr.end(), signals_.gpr + 1);
    *signals_.hi = registers.hi;
    *signals_.lo = registers.lo;
    *signals_.fetch_pc = registers.pc;
    *signals_.status = registers.status;
    *signals_.cause = registers.cause;
    *signals_.epc = registers.epc;
    *signals_.bad_address = registers.bad_address;
    if (lockstep_) lockstep_->set_registers(registers);
  }

  [[nodiscard]] Pipeline pipeline() const override {
    const auto stage = [](std::uint32_t pc, std::uint8_t stall) {
      return Stage{occupied(&stall) ? pc : 0, isa::Stall{stall}};
    };
    const auto filled = [](bool is, std::uint32_t pc) {
      return is ? Stage{pc, isa::Stall::kNone} : Stage{};
    };
    const bool branching = *signals_.x_branches != 0;
    const bool fetching = !branching && (!decoding() || *signals_.d_moves != 0);
    return {{filled(fetching, *signals_.fetch_pc), filled(decoding(), *signals_.d_pc),
             stage(*signals_.x_pc, *signals_.x_stall), stage(*signals_.m_pc, *signals_.m_stall),
             stage(retirement().pc, *signals_.stall)},
            branching,
            *signals_.x_stores != 0 ? std::optional(*signals_.x_address & ~3U) : std::nullopt};
  }

  void start_waves(const WaveOptions& options) override {
    soc_->start_waves(options, time_);
    dumping_ = true;
  }
  void stop_waves() override {
    soc_->stop_waves();
    dumping_ = false;
  }
  void set_stalls(std::uint64_t seed) override { external_.set_stalls(seed); }
  bool write_coverage(const std::filesystem::path& file) override {
    return soc_->write_coverage(file);
  }

 private:
  void reset_machine(bool keep_installed) override {
    external_.reset();
    *signals_.rst_n = *signals_.halt = *signals_.console_input_valid = 0;
    *signals_.host_response = 0;
    for (int i = 0; i < kResetCycles; ++i) soc_->tick(time_++);
    *signals_.rst_n = 1;
    take_assertion_text();  // before the reset, anything may have been true
    // Like the RAM, the register file has no reset and is loaded.
    std::fill_n(signals_.gpr, 32, 0);
    storage_.clear(keep_installed);
    bridge_.reset();
    if (lockstep_) lockstep_->reset(keep_installed);
    first_time_ = time_ = dumping_ ? time_ : 0;
    instructions_ = bridge_cycle_ = 0;
    answered_ = false;
  }

  [[nodiscard]] std::uint64_t cycle() const { return time_ - first_time_; }

  [[nodiscard]] Statistics counts() const override {
    return {.cycles = cycle(),
            .instructions = instructions_,
            .instructions_compared = lockstep_ ? lockstep_->instructions_compared() : 0,
            .npu_jobs_compared = lockstep_ ? lockstep_->npu_jobs_compared() : 0};
  }

  std::optional<Stop> advance(std::uint64_t until, Observer* observer) override {
    if (lockstep_) lockstep_->share_writes();
    const bool debugged = halt_rules_.debugging != nullptr;
    for (const std::uint64_t end = first_time_ + until; time_ < end;) {
      if (debugged) *signals_.throttle = 0;
      external_.serve(time_);
      if (debugged) decide_halt();
      if ((answered_ | *signals_.console_input_ready |
           (signals_.host_request[kRequestControl] & kControlStrobe)) != 0) [[unlikely]] {
        serve_host_and_console();
      }
      if (!soc_->tick(time_++)) [[unlikely]] {
        return Stop{StopReason::kMismatch, oldest_pc(),
                    fmt::format("an assertion in the RTL failed in cycle {}\n  {}", cycle(),
                                take_assertion_text())};
      }

      if (*signals_.console_write_valid != 0) [[unlikely]] {
        write_console(isa::ConsoleRegister{*signals_.console_write_register},
                      *signals_.console_write_data);
        if (exit_) *signals_.halt = 1;
      }
      const bool retires = occupied(signals_.stall);
      instructions_ += retires ? 1 : 0;
      const bool agrees = !lockstep_ || lockstep_->check(retires);
      const bool goes_on = observer == nullptr || observe(*observer, retires);
      if (!agrees) return lockstep_->mismatch();
      if (!goes_on) return Stop{StopReason::kPaused};
      if (*signals_.halted != 0) return halted();
    }
    return std::nullopt;
  }

  bool observe(Observer& observer, bool retires) {
    if (retires) return observer.retired(retirement(), cycle());
    observer.stalled(isa::Stall{*signals_.stall}, 1);
    return true;
  }

  void serve_host_and_console() {
    const std::uint32_t* request = signals_.host_request;
    const bool reads_console = *signals_.console_input_ready != 0;
    const bool calls_host = (request[kRequestControl] & kControlStrobe) != 0;
    answered_ = reads_console || calls_host;
    *signals_.console_input_valid = reads_console ? 1 : 0;
    if (reads_console) *signals_.console_input_data = read_console() & 0x1FF;
    *signals_.host_response = calls_host ? bridge(request) : 0;
  }

  /// The host port's words become transactions on the first registers of the SystemC IP.
  std::uint64_t bridge(const std::uint32_t* request) {
    if ((request[kRequestControl] & kControlWrite) == 0) return kResponseError;
    cpu::Access access{isa::kNpuRegisters.base + request[kRequestAddress] % isa::kHostPort.size, 15,
                       true, request[kRequestData]};
    if (access.address == isa::address_of(isa::NpuRegister::kCommand)) {
      if (access.data < isa::kFirstHostCommand) return kResponseError;
      access.data = isa::CommandWord{isa::Command{access.data}}.encode();
    }
    return bridge_.transfer(access, bridge_cycle_) ? kResponseAck : kResponseError;
  }

  bool host_command(isa::Command command, const isa::Operands& operands) {
    return lockstep_ ? lockstep_->host_command(command, operands) : call_host(command, operands);
  }

  /// Judges the instruction that will be in the execute stage in the next cycle, which is the last
  /// place to stop it.
  void decide_halt() {
    const bool executing = occupied(signals_.x_stall);
    if (exit_ || *signals_.m_halts != 0 || (*signals_.halt != 0 && executing)) return;
    const std::uint64_t passed =
        instructions_ - first_instruction_ + (occupied(signals_.m_stall) ? 1 : 0);
    halt_ = halt_rules_.as_soon_as_possible;
    if (*signals_.d_moves != 0) {
      halt_ = halt_rules_.before(*signals_.d_pc, *signals_.x_branches != 0, passed + executing);
      // Its address is not known yet, so the bus holds it up for a cycle.
      if (!halt_rules_.debugging->watchpoints.empty()) *signals_.throttle |= kThrottleData;
    } else if (executing && !halt_ && *signals_.x_misaligned == 0) {
      halt_ = halt_rules_.before(
          {*signals_.x_address & ~3U, *signals_.x_lanes, *signals_.x_stores != 0});
    }
    *signals_.halt = halt_ ? 1 : 0;
  }

  Stop halted() {
    Stop stop = exit_.value_or(halt_.value_or(Stop{StopReason::kStep}));
    exit_ = halt_ = std::nullopt;
    *signals_.halt = *signals_.throttle = 0;
    return !lockstep_ || lockstep_->check_halted(registers()) ? stop : lockstep_->mismatch();
  }

  [[nodiscard]] isa::Retirement retirement() const { return signals_.retirement_now(); }

  [[nodiscard]] std::uint32_t oldest_pc() const {
    if (occupied(signals_.m_stall) || *signals_.m_halts != 0) return *signals_.m_pc;
    if (occupied(signals_.x_stall)) return *signals_.x_pc;
    return decoding() ? *signals_.d_pc : *signals_.fetch_pc;
  }

  [[nodiscard]] bool decoding() const {
    return *signals_.d_held != 0 || (*signals_.d_waiting != 0 && *signals_.d_stale == 0);
  }

  std::unique_ptr<VerilatedSoc> soc_;
  const Signals signals_;
  tlm::Storage storage_;
  ExternalMemory external_;
  tlm::Platform bridge_;
  std::unique_ptr<Lockstep> lockstep_;

  /// In cycles. It runs on through a reset while waves are dumped, so that they stay in order.
  std::uint64_t time_ = 0;
  std::uint64_t first_time_ = 0;
  std::uint64_t instructions_ = 0;
  std::uint64_t bridge_cycle_ = 0;
  bool dumping_ = false;
  bool answered_ = false;  ///< an answer is on the host's or the console's inputs
  std::optional<Stop> halt_;
};

}  // namespace

std::unique_ptr<Engine> make_rtl_engine(const EngineOptions& options) {
  return std::make_unique<RtlEngine>(options);
}

}  // namespace synapsex::sim
