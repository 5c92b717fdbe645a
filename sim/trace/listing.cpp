#include "sim/trace/listing.hpp"

#include <fmt/core.h>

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

std::string effect_of(const isa::Retirement& retirement) {
  if (retirement.exception == isa::Exception::kSyscall) return {};
  if (retirement.exception != isa::Exception::kNone) {
    return std::string(isa::describe(retirement.exception));
  }
  if (retirement.destination != 0) {
    return fmt::format("{} = {:#x}", isa::register_name(retirement.destination), retirement.value);
  }
  if (retirement.write_lanes == 0 || retirement.address == boot::kHaltAddress) return {};
  const int lane = std::countr_zero(retirement.write_lanes);
  return fmt::format("[{:#x}] = {:#x}", retirement.address + lane, retirement.stored >> 8 * lane);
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
  std::string place = image_.location(retirement.pc);
  if (place.empty()) place = image_.symbolic(retirement.pc);
  std::string line = fmt::format("{:>8}  {:08x}  {:<28} {:<26} {}  {}", cycle, retirement.pc,
                                 explain_instruction(image_, retirement.word, retirement.pc),
                                 effect_of(retirement), place, image_.source(retirement.pc));
  line.erase(line.find_last_not_of(' ') + 1);
  write_(line + '\n');
  return true;
}

}  // namespace synapsex::sim
