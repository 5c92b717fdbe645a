#include <algorithm>
#include <array>

#include "sim/regress/shrink.hpp"

namespace synapsex::sim {
namespace {

using isa::Op;
using u32 = std::uint32_t;
using Failure = std::function<std::optional<Trace>(const Program&)>;

/// An instruction that can move.
struct Line {
  u32 word;
  u32 address;                ///< where it was; the lines of a section are in this order
  std::optional<u32> target;  ///< the old address that it branches to, or that its `ori` completes
};

std::vector<Line> lines_of(const Program& program) {
  std::vector<Line> lines;
  for (const MachineCode* section : {&program.code, &program.handler}) {
    for (std::size_t i = 0; i + 1 < section->words.size(); ++i) {
      Line line{section->words[i], section->base + 4 * static_cast<u32>(i)};
      const Op op = isa::decode(line.word);
      if (isa::has_delay_slot(op) && op != Op::kJr && op != Op::kJalr) {
        const std::size_t last = isa::instruction(op).operands.size() - 1;
        line.target = isa::decode_operands(op, line.word, line.address)[last];
      } else if (op == Op::kOri && i > 0) {
        const auto upper = std::find_if(lines.rbegin(), lines.rend(), [&](const Line& before) {
          return isa::decode(before.word) == Op::kLui && (before.word ^ line.word) << 11 >> 27 == 0;
        });
        const u32 value = upper == lines.rend() ? 0 : upper->word << 16 | (line.word & 0xFFFF);
        if (program.code.holds(value) && value % 4 == 0) line.target = value;
      }
      lines.push_back(line);
    }
  }
  return lines;
}

/// A branch to a line that has gone goes to the next one.
Program assemble(const std::vector<Line>& lines, Program program) {
  const auto in_handler = std::ranges::lower_bound(lines, kHandlerAddress, {}, &Line::address);
  const auto fill = [](MachineCode& section, std::span<const Line> part) {
    section.words.clear();
    for (const Line& line : part) {
      const Op op = isa::decode(line.word);
      if (!line.target) {
        section.words.push_back(line.word);
        continue;
      }
      const auto landing = std::ranges::lower_bound(part, *line.target, {}, &Line::address);
      const u32 target = section.base + 4 * (landing - part.begin());
      const std::size_t count = isa::instruction(op).operands.size();
      auto operands = isa::decode_operands(op, line.word);
      operands[count - 1] = op == Op::kOri ? target & 0xFFFF : target;
      section.words.push_back(isa::encode(op, std::span(operands).first(count), section.here()));
    }
    section.exit();
  };
  fill(program.code, {lines.begin(), in_handler});
  fill(program.handler, {in_handler, lines.end()});
  return program;
}

Program without_spare_instructions(const Program& program, const Failure& failure) {
  std::vector<Line> lines = lines_of(program);
  remove_items(lines, [&](const std::vector<Line>& rest) {
    return failure(assemble(rest, program)).has_value();
  });
  return lines.size() < program.instructions() ? assemble(lines, program) : program;
}

/// The program from the last of these retirements on, with the registers and data as those before
/// it left them. That cuts every long chain of dependences.
std::optional<Program> resumed_at(std::span<const isa::Retirement> trace, Program program) {
  const u32 pc = trace.back().pc;
  if (!program.code.holds(pc)) return std::nullopt;
  std::array<u32, 32> registers{};
  for (const isa::Retirement& done : trace.first(trace.size() - 1)) {
    registers[done.destination % 32] = done.value;
    for (u32 lane = 0; lane < 4; ++lane) {
      if ((done.write_lanes >> lane & 1) == 0) continue;
      for (Bytes& piece : program.data) {
        const u32 offset = done.address + lane - piece.address;
        if (offset < piece.data.size()) piece.data[offset] = done.stored >> 8 * lane;
      }
    }
  }
  std::vector<Line> lines;
  for (u32 reg = 1; reg < registers.size(); ++reg) {
    const u32 value = registers[reg];
    const auto add = [&](Op op, std::initializer_list<std::int64_t> operands) {
      lines.push_back({isa::encode(op, operands), 0});
    };
    if (value >= 0xFFFF8000) {
      add(Op::kAddiu, {reg, 0, static_cast<std::int32_t>(value)});
      continue;
    }
    if (value >> 16 != 0) add(Op::kLui, {reg, value >> 16});
    if ((value & 0xFFFF) != 0) add(Op::kOri, {reg, value >> 16 != 0 ? reg : 0, value & 0xFFFF});
    if (program.code.holds(value) && value % 0x10000 != 0) lines.back().target = value;
  }
  std::ranges::copy_if(lines_of(program), std::back_inserter(lines),
                       [pc](const Line& line) { return line.address >= pc; });
  return assemble(lines, std::move(program));
}

Program with_short_history(Program program, const Failure& failure) {
  constexpr std::size_t kSmallEnough = 3;
  const std::optional<Trace> trace = failure(program);
  if (!trace) return program;
  const Program original = program;
  int successes = 0;
  for (std::size_t back = 0;
       back < trace->size() && back < 200 && successes < 3 && program.instructions() > kSmallEnough;
       back += 1 + back / 8) {
    const auto resumed = resumed_at(std::span(*trace).first(trace->size() - back), original);
    if (!resumed || !failure(*resumed)) continue;
    ++successes;
    Program small = without_spare_instructions(*resumed, failure);
    if (small.instructions() < program.instructions()) program = std::move(small);
  }
  return program;
}

Program without_spare_data(Program program, const Failure& failure) {
  std::vector<Bytes> words;
  for (const auto& [address, bytes] : program.data) {
    for (std::size_t at = 0; at < bytes.size(); at += 4) {
      words.push_back({address + static_cast<u32>(at),
                       {bytes.begin() + at, bytes.begin() + std::min(at + 4, bytes.size())}});
    }
  }
  remove_items(words, [&](const std::vector<Bytes>& rest) {
    program.data = rest;
    return failure(program).has_value();
  });
  program.data = words;
  return program;
}

}  // namespace

Program shrink_program(const Program& program, const Failure& failure) {
  Program small = without_spare_instructions(program, failure);
  if (small.code.base != isa::kText.base) {
    Program moved = small;
    moved.code.base = isa::kText.base;
    moved = assemble(lines_of(small), moved);
    if (failure(moved)) small = moved;
  }
  for (std::size_t before = SIZE_MAX; small.instructions() < before;) {
    before = small.instructions();
    small = with_short_history(small, failure);
  }
  return without_spare_instructions(without_spare_data(small, failure), failure);
}

}  // namespace synapsex::sim
