#include "sim/regress/monitor.hpp"

#include <fmt/core.h>

#include <utility>

#include "models/isa/instructions.hpp"

namespace synapsex::sim {
namespace {

using enum isa::ConsoleRegister;
using isa::Op;

// How long before an instruction retires the value that it reads was sampled.
constexpr std::uint64_t kCountAge = 1;
constexpr std::uint64_t kTimerAge = 2;
constexpr std::uint64_t kConsoleAge = 2;
constexpr std::uint32_t kNothing = 0xDEAD0000;

std::uint32_t output(isa::ConsoleRegister reg, std::uint32_t byte) {
  return static_cast<std::uint32_t>(reg) << 8 | (byte & 0xFF);
}

}  // namespace

Monitor::Monitor(Engine& engine, std::string_view input, Observer* next, bool checks_stalls)
    : engine_(engine), input_(input), next_(next) {
  if (checks_stalls) pipeline_.emplace();
  engine.set_console({[this] {
                        const int byte = input_.empty() ? -1 : input_.front() & 0xFF;
                        input_.remove_prefix(input_.empty() ? 0 : 1);
                        given_ = byte;
                        return byte;
                      },
                      [this](char byte, bool is_error) {
                        shown_.push_back(output(is_error ? kErrorOutput : kOutput, byte));
                      }});
}

Monitor::~Monitor() { engine_.set_console({}); }

bool Monitor::retired(const isa::Retirement& retirement, std::uint64_t cycle) {
  cycle_ = cycle;
  pc_ = retirement.pc;
  if (retirement.exception == isa::Exception::kNone) {
    check_clocks(retirement);
    if (isa::kConsole.contains(retirement.address) ||
        isa::kConsoleMirror.contains(retirement.address)) {
      check_console(retirement);
    }
  }
  if (pipeline_ && !failure_) {
    std::string wrong = pipeline_->retired(retirement);
    if (!wrong.empty()) failure_ = {StopReason::kMismatch, pc_, std::move(wrong)};
  }
  registers_[retirement.destination % 32] = retirement.value;
  return (next_ == nullptr || next_->retired(retirement, cycle)) && !failure_;
}

void Monitor::check_clocks(const isa::Retirement& retirement) {
  using enum isa::Cp0Register;
  const Op op = isa::decode(retirement.word);
  if (op != Op::kMfc0 && op != Op::kMtc0 && op != Op::kRdhwr) return;
  const auto [rt, number, select, unused] = isa::decode_operands(op, retirement.word);
  if (select != 0 || (op == Op::kRdhwr && number != 2)) return;
  const auto reg = op == Op::kRdhwr ? kCount : static_cast<isa::Cp0Register>(number);

  if (op == Op::kMtc0) {
    if (reg == kCount || reg == kCompare) run_timer_until(cycle_);
    if (reg == kCount) count_at_reset_ = registers_[rt] - cycle_;
    if (reg == kCompare) compare_ = registers_[rt];
    if (reg == kCompare) timer_fired_ = false;
  } else if (rt != 0 && reg == kCount) {
    expect("Count", retirement.value, count_at_reset_ + cycle_ - kCountAge);
  } else if (rt != 0 && reg == kCause) {
    run_timer_until(cycle_ - kTimerAge);
    expect("the timer's bit in Cause", retirement.value & isa::kTimerInterrupt,
           timer_fired_ ? isa::kTimerInterrupt : 0);
  }
}

void Monitor::run_timer_until(std::uint64_t cycle) {
  if (cycle <= timer_cycle_) return;
  const std::uint32_t cycles_to_go = compare_ - (count_at_reset_ + timer_cycle_ + 1);
  timer_fired_ |= cycles_to_go < cycle - timer_cycle_;
  timer_cycle_ = cycle;
}

void Monitor::check_console(const isa::Retirement& retirement) {
  const isa::ConsoleRegister reg{retirement.address % isa::kConsole.size / 4};
  const bool writes = retirement.write_lanes != 0;
  if (writes && (reg == kOutput || reg == kErrorOutput))
    expect_output(output(reg, retirement.stored));
  const std::optional<std::uint32_t> given = std::exchange(given_, std::nullopt);
  expect("the count of bytes taken from the console", given ? 1 : 0, !writes && reg == kInput);
  if (writes && (reg == kExit || reg == kFault)) exit_value_ = retirement.stored;

  if (retirement.read_lanes != 15 || retirement.destination == 0) return;
  const std::uint64_t sampled = cycle_ - kConsoleAge;
  if (given) expect("the console's input", retirement.value, *given);
  if (reg == kCyclesLow) expect("CyclesLow", retirement.value, sampled);
  if (reg == kCyclesHigh) expect("CyclesHigh", retirement.value, sampled >> 32);
}

Stop Monitor::conclude(const Stop& stop) {
  if (stop.reason == StopReason::kExit || stop.reason == StopReason::kFault) {
    expect("the exit code", stop.value, exit_value_);
    expect_output(kNothing);
  }
  return failure_.value_or(stop);
}

void Monitor::expect_output(std::uint32_t expected) {
  expect("the console's output", shown_.empty() ? kNothing : shown_.front(), expected);
  if (!shown_.empty()) shown_.pop_front();
}

void Monitor::expect(std::string_view what, std::uint32_t actual, std::uint32_t expected) {
  if (actual == expected || failure_) return;
  const auto text = [](std::uint32_t value) {
    return value == kNothing ? "nothing" : fmt::format("{:#x}", value);
  };
  failure_ = {StopReason::kMismatch, pc_,
              fmt::format("in cycle {} {} is {} in the RTL and should be {}", cycle_, what,
                          text(actual), text(expected))};
}

}  // namespace synapsex::sim
