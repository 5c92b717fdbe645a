// OP_NEUR, as the syntax strings of models/isa/npu_commands.hpp define it.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "models/base/text.hpp"
#include "models/image/boot_block.hpp"
#include "models/isa/npu_commands.hpp"
#include "sw/assembler/expander.hpp"

namespace synapsex::assembler {
namespace {

using isa::Op;

constexpr std::uint32_t kBlockBytes = sizeof(isa::CommandBlock);
constexpr std::string_view kNoWait = "no_wait";
/// In place of an optional rate or dropout, so that the operands after it can be given.
constexpr std::string_view kKeep = "KEEP";

/// One word of a syntax string.
struct Slot {
  std::string_view name;
  char type = 0;  ///< 0 for a keyword
  std::string_view fallback;
};

struct Syntax {
  isa::Command command;
  bool has_result;
  std::vector<Slot> slots;

  Syntax(isa::Command code, bool result, std::string_view text)
      : command(code), has_result(result) {
    while (!text.empty()) {
      const std::string_view word = text.substr(0, text.find(' '));
      text.remove_prefix(std::min(word.size() + 1, text.size()));
      const std::size_t colon = word.find(':');
      if (colon == std::string_view::npos) {
        slots.push_back({word});
      } else {
        slots.push_back({word.substr(0, colon), word[colon + 1],
                         word.substr(std::min(colon + 3, word.size()))});
      }
    }
  }

  [[nodiscard]] std::string usage() const {
    std::string text = "OP_NEUR";
    std::string closing;
    for (const Slot& slot : slots) {
      const bool optional = !slot.fallback.empty();
      text +=
          fmt::format(" {}{}", optional ? "[" : "", slot.type == 'b' ? "true|false" : slot.name);
      if (optional) closing += ']';
    }
    return text + closing;
  }
};

const std::vector<Syntax>& syntaxes() {
#define SYNAPSEX_ROW(name, code, result, text) {isa::Command::k##name, result, text},
  static const std::vector<Syntax> kAll{SYNAPSEX_NPU_COMMANDS(SYNAPSEX_ROW)};
#undef SYNAPSEX_ROW
  return kAll;
}

bool spells(Tokens operand, std::string_view word) {
  return operand.size() == 1 && lower_case(operand[0].text) == lower_case(word);
}

/// The index of the operand among `choices`.
std::size_t choose(Tokens operand, std::span<const std::string_view> choices,
                   std::string_view what) {
  std::string list;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (spells(operand, choices[i])) return i;
    if (std::ranges::find(choices, choices[i]) == choices.begin() + std::ssize(choices.first(i))) {
      list += fmt::format(" {}", choices[i]);
    }
  }
  const std::string likely = suggestion(spelling(operand), choices);
  fail(operand[0].place, "there is no {} '{}'{}", what, spelling(operand),
       likely.empty() ? "; choose one of" + list : likely);
}

/// Narrows the commands down, one keyword at a time.
const Syntax& identify(const Expander& x) {
  std::vector<const Syntax*> candidates;
  for (const Syntax& syntax : syntaxes()) candidates.push_back(&syntax);
  for (std::size_t at = 0; candidates.size() > 1; ++at) {
    if (candidates[0]->slots[at].type != 0) continue;
    if (at >= x.operands.size()) {
      fail(x.statement.head->place, "a command is missing, as in {}", candidates[0]->usage());
    }
    std::vector<std::string_view> keywords;
    keywords.reserve(candidates.size());
    for (const Syntax* syntax : candidates) keywords.push_back(syntax->slots[at].name);
    const std::string_view chosen = keywords[choose(x.operands[at], keywords, "command")];
    std::erase_if(candidates, [&](const Syntax* each) { return each->slots[at].name != chosen; });
  }
  return *candidates[0];
}

std::optional<std::uint32_t> float_bits(std::string_view text) {
  float number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end() || !std::isfinite(number)) return std::nullopt;
  return std::bit_cast<std::uint32_t>(number);
}

std::uint32_t fallback_value(const Slot& slot) {
  if (slot.type == 'f') return float_bits(slot.fallback).value_or(0);
  return slot.type == 'b' ? slot.fallback == "true" : std::stoi(std::string(slot.fallback));
}

Value fraction(Tokens operand, const Slot& slot) {
  const std::optional bits = float_bits(spelling(operand));
  const float number = std::bit_cast<float>(bits.value_or(0));
  const bool is_rate = slot.name != "dropout";
  if (!bits || number < 0 || (is_rate ? number == 0 : number >= 1)) {
    fail(operand[0].place, "{} must be a number {}, not '{}'", slot.name,
         is_rate ? "above 0, such as 0.001" : "from 0 to below 1, such as 0.2", spelling(operand));
  }
  return *bits;
}

Value file_name(Expander& x, Tokens operand) {
  const bool quoted = operand.size() == 1 && operand[0].kind == TokenKind::kString;
  const std::string name = quoted ? unquote(operand[0]) : spelling(operand);
  if (name.empty() || name.find('\0') != std::string::npos ||
      (!quoted && name.find_first_of(" \"'()$") != std::string::npos)) {
    fail(operand[0].place, "'{}' is not a file name; put it in double quotes", spelling(operand));
  }
  return x.out.out_of_line(1, [&] { x.out.bytes({name.c_str(), name.size() + 1}); });
}

Value integer(Expander& x, std::size_t index, const Slot& slot) {
  const Value value = x.value(index);
  const std::optional number = x.out.known(value);
  if (slot.type == 'a' || !number) return value;
  const Place place = x.operands[index][0].place;
  if (*number < 0) fail(place, "{} cannot be negative", slot.name);
  if (slot.name == "id" && *number >= isa::kMaxNetworks) {
    fail(place, "a network's id is 0 to {}, not {}", isa::kMaxNetworks - 1, *number);
  }
  if (slot.name == "batch" && *number == 0) fail(place, "a batch cannot be empty");
  if (slot.name == "passes" && (*number == 0 || *number > isa::kMaxPasses)) {
    fail(place, "passes must be 1 to {}, not {}", isa::kMaxPasses, *number);
  }
  return value;
}

Value constant_operand(Expander& x, std::size_t index, const Slot& slot) {
#define SYNAPSEX_ROW(name, code, text) text,
  static constexpr std::string_view kKinds[] = {SYNAPSEX_LAYER_KEYWORDS(SYNAPSEX_ROW)};
#undef SYNAPSEX_ROW
#define SYNAPSEX_ROW(name, code, text) code,
  static constexpr std::uint32_t kKindCodes[] = {SYNAPSEX_LAYER_KEYWORDS(SYNAPSEX_ROW)};
#undef SYNAPSEX_ROW
  static constexpr std::string_view kTruths[] = {"false", "true", "0", "1"};
  const Tokens operand = x.operands[index];
  switch (slot.type) {
    case 'f':
      if (!slot.fallback.empty() && spells(operand, kKeep)) return fallback_value(slot);
      return fraction(operand, slot);
    case 's':
      return file_name(x, operand);
    case 'b':
      return static_cast<std::int64_t>(choose(operand, kTruths, "truth value") % 2);
    case 'k':
      return kKindCodes[choose(operand, kKinds, "kind of layer")];
    default:
      return integer(x, index, slot);
  }
}

/// The register that holds the operand, if it is not a constant.
std::optional<int> register_operand(Expander& x, std::size_t index, const Slot& slot) {
  if (slot.type == 'a' && has_base(x.operands[index])) {
    x.load_address(x.temporary(), x.address(index));
    return x.temporary();
  }
  const bool allowed = slot.type == 'i' || slot.type == 'a' || slot.type == 'b';
  return allowed && x.is_register(index) ? std::optional(x.reg(index)) : std::nullopt;
}

}  // namespace

void expand_neural_command(Expander& x) {
  const bool no_wait = !x.operands.empty() && spells(x.operands[0], kNoWait);
  if (no_wait) x.operands.erase(x.operands.begin());
  const Syntax& syntax = identify(x);
  if (x.operands.size() > syntax.slots.size()) {
    fail(x.operands[syntax.slots.size()][0].place, "this is one operand too many for {}",
         syntax.usage());
  }

  std::array<Value, isa::kNpuOperands> constants;
  std::uint32_t register_mask = 0;
  std::uint32_t position = 0;
  for (std::size_t index = 0; index < syntax.slots.size(); ++index) {
    const Slot& slot = syntax.slots[index];
    if (slot.type == 0) continue;
    if (index >= x.operands.size()) {
      if (slot.fallback.empty()) {
        fail(x.statement.head->place, "{} is missing from {}", slot.name, syntax.usage());
      }
      constants[position] = fallback_value(slot);
    } else if (const std::optional holder = register_operand(x, index, slot)) {
      x.emit(Op::kMtc2, {*holder, position});
      register_mask |= 1U << position;
    } else {
      constants[position] = constant_operand(x, index, slot);
    }
    ++position;
  }

  isa::CommandWord word{.command = syntax.command, .no_wait = no_wait};
  if (register_mask != (1U << position) - 1) {
    word.block_address = x.out.out_of_line(kBlockBytes, [&] {
      x.out.datum(register_mask, 4);
      for (const Value& constant : constants) x.out.datum(constant, 4);
    });
  }
  x.emit(Op::kCop2, {word.encode()});
  if (syntax.has_result && !no_wait) {
    x.emit(Op::kMfc2, {boot::kResultRegister, static_cast<int>(isa::NpuRegister::kResult)});
  }
}

std::uint64_t command_bytes(const Statement& statement) {
  if (statement.name != "op_neur") return 0;
  return (spelling(statement.rest).size() / kBlockBytes + 2) * kBlockBytes;
}

}  // namespace synapsex::assembler
