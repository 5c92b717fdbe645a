#include "sim/trace/listing.hpp"

#include <fmt/compile.h>

#include <bit>

#include "models/image/boot_block.hpp"
#include "models/isa/instructions.hpp"

namespace synapsex::sim {
namespace {

std::string_view syntax_of(isa::Command command) {
  switch (command) {
#define SYNAPSEX_CASE(name, code, result, syntax) \
  case isa::Command::k##name:                     \
    return syntax;
    SYNAPSEX_NPU_COMMANDS(SYNAPSEX_CASE)
#undef SYNAPSEX_CASE
  }
  return {};
}

void append_effect(const isa::Retirement& retirement, fmt::memory_buffer& line) {
  const fmt::appender out(line);
  if (retirement.exception == isa::Exception::kSyscall) return;
  if (retirement.exception != isa::Exception::kNone) {
    line.append(isa::describe(retirement.exception));
  } else if (retirement.destination != 0) {
    fmt::format_to(out, FMT_COMPILE("{} = {:#x}"), isa::register_name(retirement.destination),
                   retirement.value);
  } else if (retirement.write_lanes != 0 && retirement.address != boot::kHaltAddress) {
    const int lane = std::countr_zero(retirement.write_lanes);
    fmt::format_to(out, FMT_COMPILE("[{:#x}] = {:#x}"), retirement.address + lane,
                   retirement.stored >> 8 * lane);
  }
}

}  // namespace

std::string command_name(isa::Command command) {
  std::string name;
  for (std::string_view rest = syntax_of(command); !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
    if (word.find(':') != std::string_view::npos) continue;
    name += fmt::format("{}{}", name.empty() ? "" : " ", word);
  }
  return name;
}

std::string explain_instruction(const Image& image, std::uint32_t word, std::uint32_t pc) {
  static const std::uint32_t kHalt =
      isa::encode(isa::Op::kSw, {0, static_cast<std::int16_t>(boot::kHaltAddress), 0});
  if (word == kHalt) return "halt";
  const isa::Op op = isa::decode(word);
  std::string text = isa::disassemble(word, pc);
  if (text[0] == '.') return text;
  if (op == isa::Op::kCop2) {
    const isa::CommandWord command = isa::CommandWord::decode(word);
    const std::string name = command_name(command.command);
    if (!name.empty()) return fmt::format("OP_NEUR {}{}", command.no_wait ? "NO_WAIT " : "", name);
  }
  const std::string_view letters = isa::instruction(op).operands;
  if (!letters.ends_with('p') && !letters.ends_with('j')) return text;
  const std::string label = image.symbolic(isa::decode_operands(op, word, pc)[letters.size() - 1]);
  return label.empty() ? text : text.substr(0, text.rfind(' ') + 1) + label;
}

InstructionTrace::InstructionTrace(const Image& image, std::uint64_t max_lines,
                                   std::function<void(std::string_view)> write)
    : image_(image), max_lines_(max_lines), write_(std::move(write)) {}

bool InstructionTrace::retired(const isa::Retirement& retirement, std::uint64_t cycle) {
  if (isa::kBootRom.contains(retirement.pc)) return true;
  if (++lines_ > max_lines_ && max_lines_ != 0) {
    if (lines_ == max_lines_ + 1) {
      write_(fmt::format("the trace ends after {} lines; --trace-limit gives more\n", max_lines_));
    }
    return true;
  }
  constexpr std::size_t kEffectWidth = 26;
  const Text& text = text_of(retirement);
  fmt::memory_buffer line;
  fmt::format_to(fmt::appender(line), FMT_COMPILE("{:>8}{}"), cycle, text.instruction);
  const std::size_t source_column = line.size() + kEffectWidth;
  append_effect(retirement, line);
  while (line.size() < source_column) line.push_back(' ');
  line.append(text.source);
  while (line[line.size() - 1] == ' ') line.resize(line.size() - 1);
  line.push_back('\n');
  write_({line.data(), line.size()});
  return true;
}

const InstructionTrace::Text& InstructionTrace::text_of(const isa::Retirement& retirement) {
  const std::uint32_t pc = retirement.pc;
  Text& text = texts_[pc];
  if (text.instruction.empty() || text.word != retirement.word) {
    std::string place = image_.location(pc);
    if (place.empty()) place = image_.symbolic(pc);
    text = {retirement.word,
            fmt::format("  {:08x}  {:<28} ", pc, explain_instruction(image_, retirement.word, pc)),
            fmt::format(" {}  {}", place, image_.source(pc))};
  }
  return text;
}

}  // namespace synapsex::sim
