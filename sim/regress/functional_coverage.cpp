#include "sim/regress/functional_coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "models/npu/shape.hpp"
#include "sim/engine/npu_origin.hpp"
#include "sim/regress/pipeline_check.hpp"

namespace synapsex::sim {
namespace {

using enum isa::Op;
using isa::Command;
using isa::Op;
using isa::Operation;
namespace flag = isa::flag;

// Four for each source register: its value comes from a load just before, or from any other
// instruction one, two or three before.
enum Situation : std::size_t { kRs = 0, kRt = 4, kInSlot = 8, kInterrupted, kTaken, kNotTaken };
constexpr std::array kSituationNames{"rs from the load before",
                                     "rs from 1 before",
                                     "rs from 2 before",
                                     "rs from 3 before",
                                     "rt from the load before",
                                     "rt from 1 before",
                                     "rt from 2 before",
                                     "rt from 3 before",
                                     "in a delay slot",
                                     "interrupted",
                                     "taken",
                                     "not taken"};

bool can_happen(const isa::Instruction& row, std::size_t situation) {
  if (situation < kRt) return reads_rs(row);
  if (situation < kInSlot) return reads_rt(row);
  // MIPS32 does not define the first; eret runs with interrupts off.
  if (situation == kInSlot)
    return !isa::has_delay_slot(row.op) && row.op != kEret && row.op != kWait;
  if (situation == kInterrupted) return row.op != kEret;
  return row.operands.ends_with('p');
}

/// Told of each bin of a group, and whether the sample falls in it.
using Note = std::function<void(const char* group, const std::string& name, bool hit)>;

void note_edges(const Note& note, const char* group, const std::string& what, std::uint64_t size,
                const char* edge_name, std::uint64_t edge) {
  note(group, what + " of 1", size == 1);
  note(group, fmt::format("{} one below {}", what, edge_name), size + 1 == edge);
  note(group, fmt::format("{} equal to {}", what, edge_name), size == edge);
  note(group, fmt::format("{} one above {}", what, edge_name), size == edge + 1);
}

void note_descriptor(const Note& note, const isa::Descriptor& d,
                     const isa::Configuration& configuration) {
  constexpr const char* kGroup = "operation by edge shape";
  constexpr std::uint32_t kAccumulatorRows = 64;
  const Operation operation = d.operation;
  const std::string name = std::string(name_of(operation)) + ": ";
  const auto bin = [&](const char* what, bool hit) { note(kGroup, name + what, hit); };
  const auto edges = [&](const char* what, std::uint64_t size, const char* edge, std::uint64_t at) {
    note_edges(note, kGroup, name + what, size, edge, at);
  };
  const std::uint32_t scratchpad = configuration.scratchpad_bytes;
  if (npu::moves(d)) {
    const bool loads = operation == Operation::kLoad;
    edges("bytes", d.bytes, "a beat", configuration.bus_bytes);
    edges("bytes", d.bytes, "the scratchpad", scratchpad);
    edges("rows", d.items, "a burst", 64);
    bin("unaligned", (loads ? d.source : d.destination) % configuration.bus_bytes != 0);
    bin("wraps", (loads ? d.destination : d.source) % scratchpad + d.bytes > scratchpad);
    bin("FromInput", d.has(flag::kFromInput));
  } else if (operation == Operation::kEnsemble) {
    bin("1 class", d.out_channels == 1);
    bin("the most classes", d.out_channels == isa::kMaxClasses);
  } else {
    edges("channels", d.out_channels, "a tile", configuration.array_size);
    edges("rows", std::uint64_t{d.items} * npu::position_count(d), "a block", kAccumulatorRows);
    bin("wraps", d.destination % scratchpad + d.destination_item_stride > scratchpad);
    bin("PerPass", d.has(flag::kPerPass));
    bin("UnsignedInput", d.has(flag::kUnsignedInput));
    bin("UnsignedOutput", d.has(flag::kUnsignedOutput));
    bin("WideOutput", d.has(flag::kWideOutput));
    bin("dropout", d.dropout_threshold != 0 && !d.has(flag::kWideOutput));
    if (operation > Operation::kSumPool) {
      bin("in place", d.source == d.destination);
    } else {
      edges("kernel width", d.kernel_width, "three taps", isa::kTapsPerTile);
      bin("padded", d.pad_top != 0 && d.pad_left != 0);
      bin("strided", d.stride_y > 1 && d.stride_x > 1);
    }
  }
  bin("Overlap", d.has(flag::kOverlap));
  if (operation != Operation::kMatrix) return;
  edges("depth", npu::window_span(d), "a tile", configuration.array_size);
  bin("LocalWeights", d.has(flag::kLocalWeights) && !d.has(flag::kTransposed));
  bin("Transposed", d.has(flag::kLocalWeights) && d.has(flag::kTransposed));
}

void note_call(const Note& note, const NpuJob::Call& call,
               const isa::Configuration& configuration) {
  constexpr const char* kGroup = "NPU command";
  const std::string name(call.command >= Command{isa::kFirstHostCommand} ? "for the host"
                                                                         : name_of(call.command));
  note(kGroup, name + ": from registers", !call.register_mask);
  note(kGroup, name + ": from a command block", call.register_mask.has_value());
  note(kGroup, name + ": contended", call.contended);
  if (call.command != Command::kMatmul) return;
  for (int side = 0; side < 3; ++side) {
    const std::string what = fmt::format("Matmul: {}", "MKN"[side]);
    note_edges(note, kGroup, what, call.operands[3 + side], "a tile", configuration.array_size);
    note_edges(note, kGroup, what, call.operands[3 + side], "a block", 64);
  }
  note(kGroup, "Matmul: the longest K", call.operands[4] == isa::kMaxMatmulSide);
}

void note_set_up(const Note& note, const SetUp& set_up) {
  const auto both = [&](const char* what, std::uint32_t value) {
    note("set-up", fmt::format("{}: with {}", set_up.configuration, what), value != 0);
    note("set-up", fmt::format("{}: without {}", set_up.configuration, what), value == 0);
  };
  both("random stalls", set_up.stalls);
  both("random power-up", set_up.power_up);
  both("halts", set_up.halts);
  both("a reset in mid-run", set_up.reset);
}

bool does_work(Operation operation) {
  return operation >= Operation::kLoad && operation <= Operation::kEnsemble;
}

}  // namespace

bool FunctionalCoverage::retired(const isa::Retirement& retirement, std::uint64_t /*cycle*/) {
  const auto branched = [](const isa::Retirement& before) {
    return before.exception == isa::Exception::kNone &&
           isa::has_delay_slot(isa::decode(before.word));
  };
  const bool in_slot = branched(recent_[0]) && retirement.pc == recent_[0].pc + 4;
  sample_instruction(retirement, in_slot);
  ++exceptions_[static_cast<std::size_t>(retirement.exception) % 32][in_slot ? 1 : 0];

  // A branch's outcome shows after its slot, or in the lack of one.
  if (branched(recent_[0]) && !in_slot) {
    ++instructions_[static_cast<std::size_t>(isa::decode(recent_[0].word))][kNotTaken];
  } else if (branched(recent_[1]) && recent_[0].pc == recent_[1].pc + 4 &&
             recent_[0].exception == isa::Exception::kNone) {
    ++instructions_[static_cast<std::size_t>(isa::decode(recent_[1].word))]
                   [retirement.pc == recent_[1].pc + 8 ? kNotTaken : kTaken];
  }

  if (retirement.destination != 0 && isa::kNpuRegisters.contains(retirement.address)) {
    const std::uint32_t reg = retirement.address % isa::kNpuRegisters.size / 4;
    if (isa::NpuRegister{reg} == isa::NpuRegister::kError) ++npu_errors_[retirement.value % 16];
    if (retirement.value != 0) ++npu_counters_[reg];
  }
  recent_ = {retirement, recent_[0], recent_[1]};
  return true;
}

void FunctionalCoverage::sample_instruction(const isa::Retirement& retirement, bool in_slot) {
  const Op op = isa::decode(retirement.word);
  if (op == kReserved) return;
  auto& hits = instructions_[static_cast<std::size_t>(op)];
  if (retirement.exception == isa::Exception::kInterrupt) {
    ++hits[kInterrupted];
    return;
  }
  if (in_slot) ++hits[kInSlot];
  for (const auto& [first, shift] : {std::pair{kRs, 21}, {kRt, 16}}) {
    const std::uint32_t reg = retirement.word >> shift & 31;
    const std::size_t before =
        std::ranges::find(recent_, reg, &isa::Retirement::destination) - recent_.begin();
    if (reg == 0 || before == recent_.size()) continue;
    ++hits[first + (before == 0 && recent_[0].read_lanes != 0 ? 0 : before + 1)];
  }
}

void FunctionalCoverage::stalled(isa::Stall cause, std::uint64_t cycles) {
  stalls_[static_cast<std::size_t>(cause) % 16] += cycles;
}

void FunctionalCoverage::ran(const SetUp& set_up, const NpuJob* job) {
  recent_ = {};
  const Note note = [this](const char* group, const std::string& name, bool hit) {
    if (hit) ++named_[{group, name}];
  };
  note_set_up(note, set_up);
  if (job == nullptr) return;
  const isa::Configuration configuration = isa::configuration(set_up.configuration);
  for (const NpuJob::Call& call : job->calls) note_call(note, call, configuration);
  for (const isa::Descriptor& d : job->list) {
    // Of what the NPU refuses, only a transfer that is too long is an edge.
    const bool runs = npu::is_sound(d, {}, configuration);
    if (does_work(d.operation) && (runs || npu::moves(d))) note_descriptor(note, d, configuration);
    if (!runs) break;
  }
}

Coverage FunctionalCoverage::bins() const {
  Coverage all;
  const auto add = [&all](const std::string& group, const std::string& name, std::uint64_t hits) {
    all.bins.push_back({Coverage::kFunctional, group, name, hits});
  };
  for (const isa::Instruction& row : isa::instructions()) {
    for (std::size_t situation = 0; situation < kSituations; ++situation) {
      if (!can_happen(row, situation)) continue;
      add("instruction by hazard", fmt::format("{}: {}", row.mnemonic, kSituationNames[situation]),
          instructions_[static_cast<std::size_t>(row.op)][situation]);
    }
  }
  using enum isa::Exception;
  for (const isa::Exception exception :
       {kInterrupt, kLoadAddress, kStoreAddress, kFetchBus, kDataBus, isa::Exception::kSyscall,
        isa::Exception::kBreak, isa::Exception::kReserved, kOverflow, kTrap, kCoprocessor2}) {
    const std::string name(isa::describe(exception));
    const auto& hits = exceptions_[static_cast<std::size_t>(exception)];
    add("exception", name, hits[0]);
    add("exception", name + ", in a delay slot", hits[1]);
  }
#define SYNAPSEX_STALL(name, code, text) \
  if ((code) != 0) add("stall cause", "CPU: " #name, stalls_[code]);
  SYNAPSEX_STALLS(SYNAPSEX_STALL)
#define SYNAPSEX_COUNTER(name, index, text)                         \
  if (isa::NpuRegister::k##name >= isa::NpuRegister::kStallWeights) \
    add("stall cause", "NPU: " #name, npu_counters_[index]);
  SYNAPSEX_NPU_REGISTERS(SYNAPSEX_COUNTER)
#define SYNAPSEX_ERROR(name, code, text) add("NPU error", #name, npu_errors_[code]);
  SYNAPSEX_NPU_ERRORS(SYNAPSEX_ERROR)

  const Note declare = [&](const char* group, const std::string& name, bool) {
    add(group, name, 0);
  };
  for (const isa::Configuration& row : isa::configurations()) {
    note_set_up(declare, {std::string(row.name)});
  }
  for (std::uint32_t code = 0; code <= isa::kFirstHostCommand; ++code) {
    note_call(declare, {Command{code}}, isa::configuration());
    const auto operation = static_cast<Operation>(code);
    if (does_work(operation)) note_descriptor(declare, {operation}, isa::configuration());
  }
  for (const auto& [bin, hits] : named_) add(bin.first, bin.second, hits);
  Coverage merged;
  merged.add(std::move(all));
  return merged;
}

}  // namespace synapsex::sim
