#include "sw/jobs/diagnosis.hpp"

#include <fmt/core.h>

#include <cstring>

#include "models/image/boot_block.hpp"
#include "models/isa/instructions.hpp"
#include "sim/trace/listing.hpp"

namespace synapsex::jobs {
namespace {

using isa::Exception;

constexpr int kK0 = 26;
constexpr int kRa = 31;
/// A store this far below the stack is taken for its overflow.
constexpr isa::Region kBelowStack{isa::kStack.base - isa::kStack.size, isa::kStack.size};

std::uint32_t boot_variable(sim::Engine& engine, boot::Variable variable) {
  return peek(engine, boot::address_of(variable)).value_or(0);
}

std::string_view fault_text(boot::Fault fault) {
  switch (fault) {
#define SYNAPSEX_CASE(name, code, text) \
  case boot::Fault::k##name:            \
    return text;
    SYNAPSEX_BOOT_FAULTS(SYNAPSEX_CASE)
#undef SYNAPSEX_CASE
  }
  return "the program wrote to the console's Fault register";
}

/// The CPU does not keep where a jump came from, but its register still holds the target.
std::optional<std::uint32_t> only_jump_to(const Image& image, const isa::Registers& registers) {
  std::vector<std::uint32_t> jumps;
  for (const isa::Region& code : image.code) {
    for (std::uint32_t pc = code.base; code.contains(pc, 4) && jumps.size() < 2; pc += 4) {
      const std::uint32_t word = image.word_at(pc).value_or(0);
      const isa::Op op = isa::decode(word);
      if (op != isa::Op::kJr && op != isa::Op::kJalr) continue;
      const std::int64_t source = isa::decode_operands(op, word)[op == isa::Op::kJr ? 0 : 1];
      if (registers.gpr[source] == registers.pc) jumps.push_back(pc);
    }
  }
  return jumps.size() == 1 ? std::optional(jumps[0]) : std::nullopt;
}

std::string bad_jump(const Image& image, const isa::Registers& registers) {
  const std::uint32_t link = registers.gpr[kRa];
  std::string text = fmt::format("jump to {:#010x}, where there is no code", registers.pc);
  const std::optional jump = only_jump_to(image, registers);
  if (jump && image.line_at(*jump) != nullptr)
    text = fmt::format("{}: {}", image.location(*jump), text);
  if (link == registers.pc) {
    return text +
           "; $ra holds that address, so return only from main or after a jal, and save "
           "$ra around calls";
  }
  const std::string call = image.location(link - 8);
  return call.empty() ? text : fmt::format("{}; the last call was at {}", text, call);
}

std::string bad_access(const isa::Registers& registers, isa::Op op) {
  const std::uint32_t address = registers.bad_address;
  if (op == isa::Op::kMtc2 || op == isa::Op::kMfc2) return "the NPU has no such register";
  const bool stores = op != isa::Op::kReserved && isa::instruction(op).mnemonic[0] == 's';
  const std::string access = stores ? "store to" : "load from";
  if (isa::exception_of(registers.cause) != Exception::kDataBus) {
    const bool half = op == isa::Op::kLh || op == isa::Op::kLhu || op == isa::Op::kSh;
    return fmt::format("unaligned {} {:#010x}; the address must be a multiple of {}", access,
                       address, half ? 2 : 4);
  }
  if (isa::kBootRom.contains(address)) return fmt::format("store to the ROM at {:#010x}", address);
  return fmt::format("{} the unmapped address {:#010x}{}", access, address,
                     kBelowStack.contains(address) ? "; the stack has overflowed its 1 MiB" : "");
}

std::string trap(std::uint32_t word, Exception exception) {
  const isa::Op op = isa::decode(word);
  const std::array operands = isa::decode_operands(op, word);
  const bool has_code = op == isa::Op::kBreak || isa::instruction(op).operands.ends_with('Q');
  const std::int64_t code = has_code ? operands[op == isa::Op::kBreak ? 0 : 2] : 0;
  if (code == boot::kDivideByZeroCode) return "division by zero";
  return std::string(describe(code == boot::kOverflowCode ? Exception::kOverflow : exception));
}

std::string exception_text(sim::Engine& engine, const Image& image,
                           const isa::Registers& registers) {
  const Exception exception = isa::exception_of(registers.cause);
  const std::optional word = peek(engine, registers.pc);
  if (!word) return bad_jump(image, registers);
  const isa::Op op = isa::decode(*word);
  switch (exception) {
    case Exception::kLoadAddress:
    case Exception::kStoreAddress:
    case Exception::kDataBus:
      return bad_access(registers, op);
    case Exception::kTrap:
    case Exception::kBreak:
      return op == isa::Op::kReserved ? "trap" : trap(*word, exception);
    case Exception::kReserved:
      return fmt::format("{} {:#010x}", describe(exception), *word);
    case Exception::kInterrupt:
      return "an interrupt, and no handler; put one at .ktext 0x80000180";
    case Exception::kCoprocessor2:
      return fmt::format(
          "{} failed: {}", sim::explain_instruction(image, *word, registers.pc),
          describe(static_cast<isa::NpuError>(boot_variable(engine, boot::Variable::kDetail))));
    default:
      return std::string(describe(exception));
  }
}

std::string with_place(const Image& image, std::uint32_t pc, std::string_view cause) {
  const std::string place = image.location(pc);
  const std::string label = image.symbolic(pc);
  const std::string_view source = image.source(pc);
  return fmt::format("{}{}{} (pc {:#010x}{}{}){}{}", place, place.empty() ? "" : ": ", cause, pc,
                     label.empty() ? "" : ", ", label, source.empty() ? "" : "\n  ", source);
}

}  // namespace

std::optional<std::uint32_t> peek(sim::Engine& engine, std::uint32_t address) {
  const std::uint8_t* bytes = address % 4 == 0 ? engine.memory().readable(address, 4) : nullptr;
  if (bytes == nullptr) return std::nullopt;
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

Outcome diagnose(sim::Engine& engine, const Image& image, const sim::Stop& stop) {
  Outcome outcome{.registers = engine.registers(), .statistics = engine.statistics()};
  isa::Registers& registers = outcome.registers;
  // Within a system call, the program is at its syscall instruction.
  const bool in_rom = isa::kBootRom.contains(registers.pc);
  const std::uint32_t pc = in_rom && registers.epc != 0 ? registers.epc : registers.pc;
  switch (stop.reason) {
    case sim::StopReason::kExit:
      outcome.exit_code = static_cast<int>(stop.value);
      return outcome;
    case sim::StopReason::kFault: {
      outcome.ending = Ending::kFault;
      if (in_rom) {
        registers.gpr[kK0] = boot_variable(engine, boot::Variable::kSavedK0);
        registers.pc = registers.epc + ((registers.cause & isa::kInDelaySlot) != 0 ? 4 : 0);
      }
      const auto fault = static_cast<boot::Fault>(in_rom ? stop.value : UINT32_MAX);
      const auto detail = static_cast<int>(boot_variable(engine, boot::Variable::kDetail));
      outcome.message = with_place(image, registers.pc,
                                   fault == boot::Fault::kException
                                       ? exception_text(engine, image, registers)
                                       : fmt::format(fmt::runtime(fault_text(fault)), detail));
      break;
    }
    case sim::StopReason::kCycleLimit:
      outcome.ending = Ending::kCycleLimit;
      outcome.message = with_place(
          image, pc,
          fmt::format("still running at the limit of {} cycles; if this is not an endless loop, "
                      "raise --max-cycles",
                      outcome.statistics.cycles));
      break;
    case sim::StopReason::kMismatch:
      outcome.ending = Ending::kMismatch;
      outcome.message = with_place(image, stop.value, stop.message);
      break;
    default:
      outcome.ending = Ending::kInterrupted;
      outcome.message = with_place(
          image, pc, fmt::format("interrupted after {} cycles", outcome.statistics.cycles));
  }
  outcome.exit_code = 1;
  return outcome;
}

std::string locate_command(sim::Engine& engine, const Image& image) {
  const std::uint32_t pc = engine.registers().pc;
  return isa::decode(peek(engine, pc).value_or(0)) == isa::Op::kCop2 ? image.location(pc) : "";
}

}  // namespace synapsex::jobs
