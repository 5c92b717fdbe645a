#include "models/cpu/core.hpp"

#include <algorithm>

#include "models/cpu/execution.hpp"

namespace synapsex::cpu {

using isa::Cp0Register;

void Core::map(isa::Region region, std::uint8_t* bytes, bool writable) {
  const Window window{bytes, region.base, region.size, writable ? region.size : 0};
  const std::uint32_t last = region.base + region.size - 1;
  std::fill(&windows_[region.base >> kWindowShift], &windows_[last >> kWindowShift] + 1, window);
}

void Core::reset() {
  set_registers({});
  linked_ = false;
  late_register_ = count_offset_ = compare_ = 0;
  cycle_ = instructions_ = 0;
  npu_cycle_ = kNever;
  set_timer();
}

void Core::set_registers(const isa::Registers& registers) {
  registers_ = registers;
  registers_.gpr[0] = 0;
  sleeping_ = false;
  jump(registers.pc);
}

void Core::leave_delay_slot() {
  if (in_slot_) jump(registers_.pc - 4);
}

void Core::set_npu_interrupt(std::uint64_t cycle) {
  if (cycle != npu_cycle_) horizon_ = 0;
  npu_cycle_ = cycle;
}

void Core::run(std::uint64_t until) {
  until_ = until;
  while (cycle_ < until_) {
    if (poll(until_)) {
      follow(true);
    } else {
      while (cycle_ < horizon_) Execution<false>(*this).run(false);
    }
  }
}

std::optional<isa::Retirement> Core::step(std::uint64_t until, const Guard& guard) {
  bool interrupt = poll(until);
  while (sleeping_ && cycle_ < until) interrupt = poll(until);
  if (sleeping_) return std::nullopt;
  Execution<true> execution(*this, guard ? &guard : nullptr);
  return execution.run(interrupt) ? std::optional(execution.retirement) : std::nullopt;
}

isa::Retirement Core::follow(bool interrupt) {
  Execution<true> execution(*this);
  execution.run(interrupt);
  return execution.retirement;
}

bool Core::poll(std::uint64_t until) {
  std::uint32_t& cause = registers_.cause;
  if (cycle_ >= timer_cycle_) {
    cause |= isa::kTimerInterrupt;
    timer_cycle_ = kNever;
  }
  const bool npu_done = cycle_ >= npu_cycle_;
  cause = npu_done ? cause | isa::kNpuInterrupt : cause & ~isa::kNpuInterrupt;
  horizon_ = std::min({until, timer_cycle_, npu_done ? kNever : npu_cycle_});

  const std::uint32_t status = registers_.status;
  const bool pending = (cause & status & isa::kAllInterrupts) != 0;
  if (pending) sleeping_ = false;
  if (sleeping_) cycle_ = std::max(cycle_, horizon_);
  return pending &&
         (status & (isa::kInterruptEnable | isa::kExceptionLevel)) == isa::kInterruptEnable;
}

void Core::raise(isa::Exception exception) {
  constexpr int kFlushCycles = 3;
  std::uint32_t& cause = registers_.cause;
  if ((registers_.status & isa::kExceptionLevel) == 0) {
    registers_.epc = registers_.pc - (in_slot_ ? 4 : 0);
    cause = in_slot_ ? cause | isa::kInDelaySlot : cause & ~isa::kInDelaySlot;
  }
  cause = (cause & ~(31U << 2)) | static_cast<std::uint32_t>(exception) << 2;
  registers_.status |= isa::kExceptionLevel;
  linked_ = false;
  cycle_ += kFlushCycles;
  jump(isa::kExceptionVector);
}

void Core::jump(std::uint32_t pc) {
  registers_.pc = pc;
  next_pc_ = pc + 4;
  in_slot_ = false;
}

std::uint32_t Core::read_cp0(std::uint32_t number) const {
  switch (Cp0Register{number}) {
    case Cp0Register::kBadVAddr:
      return registers_.bad_address;
    case Cp0Register::kCount:
      return count();
    case Cp0Register::kCompare:
      return compare_;
    case Cp0Register::kStatus:
      return registers_.status;
    case Cp0Register::kCause:
      return registers_.cause;
    case Cp0Register::kEpc:
      return registers_.epc;
  }
  return 0;
}

void Core::write_cp0(std::uint32_t number, std::uint32_t value) {
  horizon_ = 0;
  switch (Cp0Register{number}) {
    case Cp0Register::kCount:
      count_offset_ = value - cycle_;
      return set_timer();
    case Cp0Register::kCompare:
      compare_ = value;
      registers_.cause &= ~isa::kTimerInterrupt;
      return set_timer();
    case Cp0Register::kStatus:
      registers_.status =
          value & (isa::kAllInterrupts | isa::kInterruptEnable | isa::kExceptionLevel);
      return;
    case Cp0Register::kCause:
      registers_.cause ^= (registers_.cause ^ value) & isa::kSoftwareInterrupts;
      return;
    case Cp0Register::kEpc:
      registers_.epc = value;
      return;
    case Cp0Register::kBadVAddr:
      return;
  }
}

void Core::set_timer() { timer_cycle_ = cycle_ + 1 + std::uint32_t{compare_ - count() - 1}; }

}  // namespace synapsex::cpu
