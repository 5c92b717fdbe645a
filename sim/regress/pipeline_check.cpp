#include "sim/regress/pipeline_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace synapsex::sim {
namespace {

using enum isa::Op;
using isa::Op;
using isa::Stall;

constexpr std::uint64_t kAny = UINT64_MAX;
constexpr std::uint64_t kDivideCycles = 32;
constexpr std::uint64_t kRefillCycles = 3;
constexpr std::uint64_t kNpuRegisterCycles = 3;
/// A fetch from elsewhere still shows while this many follow it through the pipeline.
constexpr int kSettling = 3;

bool is_one_of(Op op, std::initializer_list<Op> ops) { return std::ranges::count(ops, op) != 0; }

bool reads(std::uint32_t word, std::uint32_t reg) {
  const Op op = isa::decode(word);
  if (op == kReserved || op == kPref || op == kSynci || reg == 0) return false;
  const isa::Instruction& row = isa::instruction(op);
  return (reads_rs(row) && (word >> 21 & 31) == reg) || (reads_rt(row) && (word >> 16 & 31) == reg);
}

std::string_view name_of(std::size_t cause) {
#define SYNAPSEX_STALL_NAME(name, code, text) \
  if (cause == (code)) return #name;
  SYNAPSEX_STALLS(SYNAPSEX_STALL_NAME)
  return "no known cause";
}

}  // namespace

bool reads_rs(const isa::Instruction& row) {
  return row.operands.find_first_of("sb") != std::string_view::npos;
}

bool reads_rt(const isa::Instruction& row) {
  if (!row.operands.starts_with('t')) return row.operands.find('t') != std::string_view::npos;
  const bool stores = row.operands == "tob" && row.mnemonic.starts_with('s');
  return stores || is_one_of(row.op, {kLwl, kLwr, kIns, kMtc0, kMtc2});
}

auto PipelineCheck::allowed(const isa::Retirement& retirement) const -> std::array<Range, kCauses> {
  std::array<Range, kCauses> ranges{};
  const auto allow = [&ranges](Stall cause, std::uint64_t least, std::uint64_t most) {
    ranges[static_cast<std::size_t>(cause)] = {least, most};
  };
  const Op before = isa::decode(previous_.word);
  if (previous_.exception != isa::Exception::kNone || before == kEret) {
    // A fetch that is thrown away may have gone to external memory, and must end first.
    allow(Stall::kFlush, kRefillCycles, kAny);
  } else if (is_one_of(before, {kMfc0, kMtc0, kDi, kEi, kWait, kRdhwr})) {
    allow(Stall::kFlush, 1, 1);
  } else if (isa::is_branch_likely(before) && retirement.pc != previous_.pc + 4) {
    allow(Stall::kBranch, 1, 1);
  } else if (previous_.read_lanes != 0 || is_one_of(before, {kSc, kMul, kMfhi, kMflo})) {
    if (reads(retirement.word, previous_.destination)) allow(Stall::kLoadUse, 1, 1);
  }

  const Op op = isa::decode(retirement.word);
  const std::uint32_t address = retirement.address;
  if (op == kDiv || op == kDivu) allow(Stall::kDivide, 0, kDivideCycles);
  if (op == kWait) allow(Stall::kSleep, 0, kAny);
  if (is_one_of(op, {kMfc2, kMtc2, kCop2})) {
    allow(Stall::kNpu, 0, op == kMfc2 ? kNpuRegisterCycles : kAny);
  } else if (isa::kExternal.contains(address) || isa::kNpuRegisters.contains(address) ||
             retirement.exception == isa::Exception::kDataBus) {
    allow(Stall::kMemory, 0, kAny);
  } else if (isa::kConsole.contains(address) || isa::kConsoleMirror.contains(address)) {
    allow(Stall::kMemory, 0, 1);
  }
  return ranges;
}

std::string PipelineCheck::retired(const isa::Retirement& retirement) {
  const std::array<std::uint64_t, kCauses> stalls = std::exchange(stalls_, {});
  on_chip_ = isa::kExternal.contains(retirement.pc) ? 0 : std::min(on_chip_ + 1, kSettling + 1);
  std::string wrong;
  if (on_chip_ > kSettling) {
    const std::array<Range, kCauses> ranges = allowed(retirement);
    for (std::size_t cause = 0; cause < kCauses && wrong.empty(); ++cause) {
      const auto [least, most] = ranges[cause];
      if (stalls[cause] >= least && stalls[cause] <= most) continue;
      wrong =
          fmt::format("'{}' loses {} cycles to {}; the pipeline's table in docs/cpu.md gives {}",
                      isa::disassemble(retirement.word, retirement.pc), stalls[cause],
                      name_of(cause), stalls[cause] < least ? least : most);
    }
  }
  previous_ = retirement;
  return wrong;
}

}  // namespace synapsex::sim
