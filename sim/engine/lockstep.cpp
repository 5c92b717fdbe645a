#include "sim/engine/lockstep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "models/isa/instructions.hpp"
#include "sim/engine/external_memory.hpp"
#include "sim/engine/npu_origin.hpp"

namespace synapsex::sim {
namespace {

using isa::NpuRegister;

/// How many more instructions can retire before one has seen an event: those in the pipeline.
constexpr int kInstructionsInFlight = 3;
constexpr std::uint32_t kHardwareInterrupts = isa::kNpuInterrupt | isa::kTimerInterrupt;

bool is_console(std::uint32_t address) {
  return isa::kConsole.contains(address) || isa::kConsoleMirror.contains(address);
}

std::string effects(const isa::Retirement& r) {
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  if (r.exception != isa::Exception::kNone) add(fmt::format("raises '{}'", describe(r.exception)));
  if (r.read_lanes != 0)
    add(fmt::format("reads lanes {:04b} of {:#010x}", r.read_lanes, r.address));
  if (r.write_lanes != 0) {
    add(fmt::format("writes {:#010x} to lanes {:04b} of {:#010x}", r.stored, r.write_lanes,
                    r.address));
  }
  if (r.destination != 0) {
    add(fmt::format("sets {} to {:#010x}", isa::register_name(r.destination % 32), r.value));
  }
  return fmt::format("{:#010x}  {:<28} {}", r.pc, isa::disassemble(r.word, r.pc), text);
}

}  // namespace

Lockstep::Lockstep(const EngineOptions& options, const Signals& signals, tlm::Storage& rtl_storage,
                   npu::HostHandler host)
    : signals_(signals),
      bus_bytes_(options.configuration.bus_bytes),
      rtl_storage_(rtl_storage),
      host_(std::move(host)),
      platform_(options.configuration, options.memory_latency, storage_,
                {.host = std::bind_front(&Lockstep::host_command, this),
                 .npu_wrote = [this](isa::Region bytes) { model_job_.wrote(bytes); }}) {
  platform_.map_into(core_);
}

void Lockstep::reset(bool keep_installed) {
  share_writes();  // the ROM outlasts a reset
  storage_.clear(keep_installed);
  platform_.reset();
  core_.reset();
  host_call_.reset();
  mismatch_.reset();
  rtl_job_ = model_job_ = {};
  running_counts_ = counts_ = {};
  rtl_job_running_ = rtl_job_done_ = model_job_done_ = false;
  job_visible_until_ = jobs_compared_ = interrupt_overdue_ = 0;
}

const std::uint8_t* Lockstep::readable(std::uint32_t address, std::uint32_t size) {
  return rtl_storage_.readable(address, size);
}

std::uint8_t* Lockstep::writable(std::uint32_t address, std::uint32_t size) {
  std::uint8_t* bytes = rtl_storage_.writable(address, size);
  if (bytes != nullptr) unshared_.push_back({address, size});
  return bytes;
}

bool Lockstep::install(std::uint32_t address, const SharedBytes& bytes) {
  return rtl_storage_.install(address, bytes) && storage_.install(address, bytes);
}

void Lockstep::share_writes() {
  for (const isa::Region& region : std::exchange(unshared_, {})) copy_from_rtl(region);
}

void Lockstep::copy_from_rtl(isa::Region region) {
  std::memcpy(storage_.writable(region.base, region.size),
              rtl_storage_.readable(region.base, region.size), region.size);
}

bool Lockstep::host_command(isa::Command command, const isa::Operands& operands) {
  if (const std::optional<HostCall> first = std::exchange(host_call_, std::nullopt)) {
    if (first->command != command || first->operands != operands) {
      fail(core_.registers().pc, "the RTL and the model send the host different commands");
    }
    return first->succeeded;
  }
  host_call_ = {command, operands, host_(command, operands)};
  share_writes();
  return host_call_->succeeded;
}

/// The model's side of the bus. Its clock means nothing here, so it never waits for its NPU.
bool Lockstep::transfer(cpu::Access& access, std::uint64_t& /*cycle*/) {
  std::uint64_t cycle = platform_.npu_idle_cycle();
  const bool acknowledged = platform_.transfer(access, cycle);
  if (access.write && access.address == isa::address_of(NpuRegister::kCommand)) {
    model_job_.finish(storage_, isa::NpuError{read_npu(NpuRegister::kError)},
                      read_npu(NpuRegister::kResult));
    model_job_done_ = true;
    job_pc_ = core_.registers().pc;
    job_command_ = access.data;
    job_output_ =
        model_job_.failed() ? std::vector<isa::Region>{{0, UINT32_MAX}} : model_job_.written();
    job_visible_until_ = rtl_job_done_ ? 0 : cpu::kNever;
    compare_jobs();
  }
  return acknowledged;
}

std::uint32_t Lockstep::read_npu(NpuRegister reg) {
  cpu::Access access{isa::address_of(reg), 15, false};
  std::uint64_t cycle = platform_.npu_idle_cycle();
  platform_.transfer(access, cycle);
  return access.data;
}

void Lockstep::check_retirement() {
  const isa::Retirement rtl = signals_.retirement_now();
  const bool interrupted = rtl.exception == isa::Exception::kInterrupt;
  if (interrupted || (core_.registers().status & isa::kInterruptEnable) != 0) check_interrupts(rtl);
  if (rtl.word == wait_word_ && rtl.exception == isa::Exception::kNone) [[unlikely]]
    check_waking(rtl);
  isa::Retirement model = core_.follow(interrupted);
  if (isa::kNpuRegisters.contains(rtl.address)) [[unlikely]]
    check_counter(rtl);
  if (std::memcmp(&rtl, &model, sizeof rtl) == 0) [[likely]]
    return;

  if (model.destination != 0) {
    model.value ^= (model.value ^ rtl.value) & bits_that_depend_on_time(model);
    core_.set_register(model.destination, model.value);
  }
  if (rtl == model) return;
  fail(model.pc, fmt::format("instruction {} differs\n  RTL    {}\n  model  {}",
                             core_.instructions(), effects(rtl), effects(model)));
}

bool Lockstep::interrupt_pending() {
  const isa::Registers& model = core_.registers();
  const std::uint32_t lines =
      (model.cause & isa::kSoftwareInterrupts) | (*signals_.cause & kHardwareInterrupts);
  return (lines & model.status) != 0;
}

void Lockstep::check_waking(const isa::Retirement& rtl) {
  // A debugger's halt ends a wait too.
  if (interrupt_pending() || *signals_.halt != 0) return;
  fail(rtl.pc, fmt::format("at instruction {} the RTL ends a wait with no interrupt pending",
                           core_.instructions() + 1));
}

void Lockstep::check_interrupts(const isa::Retirement& rtl) {
  const isa::Registers& model = core_.registers();
  const bool due = interrupt_pending() && (model.status & isa::kInterruptEnable) != 0 &&
                   (model.status & isa::kExceptionLevel) == 0;
  const bool taken = rtl.exception == isa::Exception::kInterrupt;
  interrupt_overdue_ = due && !taken ? interrupt_overdue_ + 1 : 0;
  if ((taken && !due) || interrupt_overdue_ > kInstructionsInFlight) {
    fail(model.pc,
         fmt::format("at instruction {} the RTL {}\n  RTL    {}", core_.instructions() + 1,
                     taken ? "takes an interrupt that is not due" : "ignores an interrupt",
                     effects(rtl)));
  }
}

std::uint32_t Lockstep::bits_that_depend_on_time(const isa::Retirement& retirement) const {
  constexpr std::uint32_t kAll = ~0U;
  const isa::Op op = isa::decode(retirement.word);
  if (op == isa::Op::kMfc0 || op == isa::Op::kRdhwr) {
    const std::uint32_t number = isa::decode_operands(op, retirement.word)[1];
    if (op == isa::Op::kRdhwr) return number == 2 ? kAll : 0;
    if (isa::Cp0Register{number} == isa::Cp0Register::kCause) return kHardwareInterrupts;
    return isa::Cp0Register{number} == isa::Cp0Register::kCount ? kAll : 0;
  }
  if (retirement.read_lanes == 0) return 0;

  const std::uint32_t address = retirement.address;
  if (is_console(address)) {
    using enum isa::ConsoleRegister;
    const isa::ConsoleRegister reg{address % isa::kConsole.size / 4};
    return reg == kInput || reg == kCyclesLow || reg == kCyclesHigh ? kAll : 0;
  }
  const bool job_visible = core_.instructions() <= job_visible_until_;
  if (isa::kNpuRegisters.contains(address)) {
    const NpuRegister reg{address % isa::kNpuRegisters.size / 4};
    const bool changes = reg >= NpuRegister::kStatus && reg <= NpuRegister::kResult;
    return reg >= NpuRegister::kCycles || (job_visible && changes) ? kAll : 0;
  }
  const auto overlaps = [address](isa::Region output) {
    return output.contains(address) || output.base - address < 4;
  };
  return job_visible && std::ranges::any_of(job_output_, overlaps) ? kAll : 0;
}

void Lockstep::check_counter(const isa::Retirement& rtl) {
  const bool reads_word = rtl.read_lanes == 15 && rtl.destination != 0;
  if (!reads_word || core_.instructions() <= job_visible_until_) return;
  const std::string what =
      counts_.check(NpuRegister{rtl.address % isa::kNpuRegisters.size / 4}, rtl.value);
  if (!what.empty()) fail(rtl.pc, fmt::format("after NPU job {} {}", jobs_compared_, what), true);
}

void Lockstep::watch_npu() {
  const WidePort& port = signals_.npu;
  const bool beat = *port.stb != 0 && *port.stall == 0;
  if (beat)
    (*port.we != 0 ? running_counts_.bytes_written : running_counts_.bytes_read) += bus_bytes_;
  if (beat && *port.we != 0) {
    for (std::uint64_t lanes = selected_lanes(port, bus_bytes_); lanes != 0;) {
      const std::uint32_t first = std::countr_zero(lanes);
      const std::uint32_t size = std::countr_one(lanes >> first);
      rtl_job_.wrote({*port.adr + first, size});
      lanes &= ~std::uint64_t{0} << (first + size);
    }
  }
  rtl_job_running_ = *signals_.npu_busy != 0;
  if (rtl_job_running_) {
    ++running_counts_.cycles;
    running_counts_.vectors += *signals_.npu_takes_vector;
    return;
  }
  rtl_job_.finish(rtl_storage_, isa::NpuError{*signals_.npu_error}, *signals_.npu_result);
  rtl_job_done_ = true;
  if (model_job_done_) job_visible_until_ = core_.instructions() + kInstructionsInFlight;
  compare_jobs();
}

void Lockstep::compare_jobs() {
  if (!rtl_job_done_ || !model_job_done_) return;
  ++jobs_compared_;
  counts_ = std::exchange(running_counts_, {});
  auto [what, address] = difference(rtl_job_, model_job_);
  if (address) what += locate_output(*address);
  counts_.macs.reset();
  if (what.empty() && !model_job_.failed()) {
    counts_.macs =
        std::uint64_t{read_npu(NpuRegister::kMacsHigh)} << 32 | read_npu(NpuRegister::kMacsLow);
    what = counts_.compare_traffic(read_npu(NpuRegister::kBytesRead),
                                   read_npu(NpuRegister::kBytesWritten));
  }
  if (what.empty() && host_call_) what = "only one side calls the host";
  if (!what.empty()) {
    fail(job_pc_,
         fmt::format("NPU job {} ({}, started at {:#010x}) differs: {}", jobs_compared_,
                     name_of(isa::CommandWord::decode(job_command_).command), job_pc_, what),
         true);
  } else if (rtl_job_.failed()) {
    for (const NpuOutcome* job : {&rtl_job_, &model_job_}) {
      for (const isa::Region& region : job->written()) copy_from_rtl(region);
    }
  }
  rtl_job_ = model_job_ = {};
  rtl_job_done_ = model_job_done_ = false;
}

std::string Lockstep::locate_output(std::uint32_t address) {
  isa::Operands operands;
  for (std::uint32_t i = 0; i < operands.size(); ++i) operands[i] = read_npu(NpuRegister{i});
  const std::string origin =
      origin_of(address, {storage_, job_command_, operands, read_npu(NpuRegister::kPasses),
                          read_npu(NpuRegister::kScratchpadBytes)});
  return origin.empty() ? "" : "\n  it is " + origin;
}

bool Lockstep::check_halted(const isa::Registers& rtl) {
  core_.leave_delay_slot();
  const isa::Registers& model = core_.registers();
  const auto compare = [&](std::string_view name, std::uint32_t actual, std::uint32_t expected) {
    if (actual == expected) return;
    fail(model.pc,
         fmt::format("after {} instructions {} is {:#010x} in the RTL and {:#010x} in the model",
                     core_.instructions(), name, actual, expected));
  };
  for (std::uint32_t i = 0; i < rtl.gpr.size(); ++i) {
    compare(isa::register_name(i), rtl.gpr[i], model.gpr[i]);
  }
  compare("pc", rtl.pc, model.pc);
  compare("HI", rtl.hi, model.hi);
  compare("LO", rtl.lo, model.lo);
  compare("Status", rtl.status, model.status);
  compare("Cause", rtl.cause & ~kHardwareInterrupts, model.cause & ~kHardwareInterrupts);
  compare("EPC", rtl.epc, model.epc);
  compare("BadVAddr", rtl.bad_address, model.bad_address);
  return !mismatch_;
}

void Lockstep::fail(std::uint32_t pc, std::string message, bool in_npu) {
  if (!mismatch_) mismatch_ = Stop{StopReason::kMismatch, pc, std::move(message), in_npu};
}

}  // namespace synapsex::sim
