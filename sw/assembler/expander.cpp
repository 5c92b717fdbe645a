#include "sw/assembler/expander.hpp"

#include <algorithm>
#include <cctype>

#include "models/base/text.hpp"

namespace synapsex::assembler {
namespace {

using isa::Op;
using Part = Value::Part;

bool matches(char letter, Tokens operand) {
  const bool is_register = as_register(operand).has_value();
  if (letter == 'r') return is_register;
  if (letter == 'm') return !is_register;
  return !has_base(operand) && (letter == 'x' || !is_register);
}

std::string_view wanted(char letter) {
  switch (letter) {
    case 'r':
      return "a register";
    case 'm':
      return "an address, such as label or 8($sp)";
    case 'l':
      return "a label";
    case 'v':
      return "a constant";
    default:
      return "a register or a constant";
  }
}

std::string example(std::string_view mnemonic, std::string_view form) {
  std::string text(mnemonic);
  for (std::size_t i = 0; i < form.size(); ++i) {
    text += i == 0 ? " " : ", ";
    text += form[i] == 'v'   ? "4"
            : form[i] == 'l' ? "label"
            : form[i] == 'm' ? "8($sp)"
                             : fmt::format("$t{}", i);
  }
  return text;
}

/// The instruction that takes what this one was wrongly given.
std::string correction(std::string_view name, Tokens operand) {
  std::string other;
  if (has_base(operand)) return "; only loads and stores reach memory";
  if (!as_register(operand))
    return name == "move" ? "; did you mean 'li'?" : name == "jr" ? "; did you mean 'j'?" : "";
  if (name == "li" || name == "la") return "; did you mean 'move'?";
  if (const std::size_t at = name.rfind('i'); at != std::string_view::npos) {
    other = std::string(name).erase(at, 1);
  }
  return is_mnemonic(other) ? fmt::format("; did you mean '{}'?", other) : "";
}

bool is_floating_point(std::string_view name) {
  constexpr std::string_view kNames[] = {"lwc1", "swc1", "ldc1", "sdc1", "mfc1", "mtc1",
                                         "cfc1", "ctc1", "bc1t", "bc1f", "movf", "movt"};
  return name.ends_with(".s") || name.ends_with(".d") || name.starts_with("cvt.") ||
         std::ranges::find(kNames, name) != std::end(kNames);
}

std::vector<std::string_view> all_mnemonics() {
  std::vector<std::string_view> names = pseudo_mnemonics();
  for (const isa::Instruction& row : isa::instructions()) names.push_back(row.mnemonic);
  return names;
}

}  // namespace

Expander::Expander(const Statement& line, Emitter& emitter, SpareRegisters& spare)
    : statement(line),
      out(emitter),
      operands(split_operands(line.rest, line.name == "op_neur")),
      spare_(spare) {}

void Expander::expect(std::string_view forms) const {
  const std::string_view usual = forms.substr(0, forms.find('|'));
  std::optional<std::pair<std::size_t, char>> wrong;
  for (std::size_t start = 0; start <= forms.size();) {
    const std::string_view form = forms.substr(start, forms.find('|', start) - start);
    start += form.size() + 1;
    if (form.size() != operands.size()) continue;
    std::size_t index = 0;
    while (index < form.size() && matches(form[index], operands[index])) ++index;
    if (index == form.size()) return;
    if (!wrong) wrong = {index, form[index]};
  }
  const std::string_view written = statement.head->text;
  if (!wrong) {
    const Place place =
        operands.size() > usual.size() ? operands[usual.size()][0].place : statement.head->place;
    fail(place, "{} takes {} operand{}, not {}, as in {}", written, usual.size(),
         usual.size() == 1 ? "" : "s", operands.size(), example(written, usual));
  }
  const Tokens operand = operands[wrong->first];
  if (operand[0].kind == TokenKind::kName) check_not_a_register(operand[0]);
  const bool needs_brackets = wrong->second == 'm' && statement.name != "la";
  fail(operand[0].place, "{} needs {} here, not '{}'{}", written, wanted(wrong->second),
       spelling(operand),
       needs_brackets ? fmt::format("; did you mean '({})'?", spelling(operand))
                      : correction(statement.name, operand));
}

bool Expander::is_register(std::size_t index) const {
  return as_register(operands[index]).has_value();
}

int Expander::reg(std::size_t index) { return spare_.number(operands[index][0]); }

Value Expander::value(std::size_t index) {
  const Value result(0, operands[index]);
  (void)out.known(result);
  return result;
}

int Expander::temporary() {
  return spare_.temporary(out.section() == Section::kKernelText, statement.head->place);
}

std::optional<Value> Expander::immediate(const Value& constant, bool is_signed) {
  const Value low = constant.as(is_signed ? Part::kLow : Part::kLowUnsigned);
  const Tokens tokens = constant.expression;
  const bool is_half = tokens.size() > 1 && tokens[0].kind == TokenKind::kParameter &&
                       tokens.back().is(")") && constant.constant == 0 &&
                       std::ranges::count(tokens, ")", &Token::text) == 1;
  if (is_half) return low;
  const std::optional number = out.known(constant);
  if (!number) return std::nullopt;
  const auto word = static_cast<std::int32_t>(*number);
  if (word == (is_signed ? low_half(word) : word & 0xFFFF)) return low;
  return std::nullopt;
}

void Expander::load_constant(int destination, const Value& constant) {
  const std::optional number = out.known(constant);
  if (!number) {
    emit(Op::kLui, {destination, constant.as(Part::kHigh)});
    return emit(Op::kAddiu, {destination, destination, constant.as(Part::kLow)});
  }
  const auto word = static_cast<std::uint32_t>(*number);
  if (low_half(word) == static_cast<std::int32_t>(word)) {
    return emit(Op::kAddiu, {destination, 0, low_half(word)});
  }
  if (word >> 16 == 0) return emit(Op::kOri, {destination, 0, word});
  emit(Op::kLui, {destination, word >> 16});
  if ((word & 0xFFFF) != 0) emit(Op::kOri, {destination, destination, word & 0xFFFF});
}

int Expander::in_register(std::size_t index) {
  if (is_register(index)) return reg(index);
  if (out.known(value(index)) == 0) return 0;
  load_constant(temporary(), value(index));
  return temporary();
}

Expander::Address Expander::address(std::size_t index) {
  const Tokens operand = operands[index];
  if (!has_base(operand)) {
    // Most likely a misspelt base, which deserves a better message than "unexpected (".
    if (operand.size() >= 3 && operand.back().is(")") && operand.end()[-3].is("(") &&
        (operand.size() > 3 || operand[1].text[0] == '$') &&
        operand[0].kind != TokenKind::kParameter) {
      check_not_a_register(operand.end()[-2]);
    }
    return {value(index)};
  }
  Tokens offset = operand.first(operand.size() - 3);
  if (!offset.empty() && offset.back().is("+")) offset = offset.first(offset.size() - 1);
  return {{0, offset}, spare_.number(operand.end()[-2])};
}

Expander::Address Expander::reachable(const Address& address, int reach) {
  if (immediate(address.offset, true) && immediate(address.offset.plus(reach), true)) {
    return address;
  }
  if (reach > 0) {
    load_address(temporary(), address);
    return {0, temporary()};
  }
  emit(Op::kLui, {temporary(), address.offset.as(Part::kHigh)});
  if (address.base != 0) emit(Op::kAddu, {temporary(), temporary(), address.base});
  return {address.offset, temporary()};
}

void Expander::load_address(int destination, const Address& address) {
  if (address.base == 0) return load_constant(destination, address.offset);
  if (const std::optional offset = immediate(address.offset, true)) {
    return emit(Op::kAddiu, {destination, address.base, *offset});
  }
  const int holder = destination != address.base ? destination : temporary();
  load_constant(holder, address.offset);
  emit(Op::kAddu, {destination, holder, address.base});
}

void expand_machine_instruction(Expander& x, Op op, std::uint32_t bits) {
  const std::string_view letters = isa::instruction(op).operands;
  std::string form;
  std::string shorter;
  for (const char letter : letters) {
    if (letter == 'b') continue;
    if (std::isupper(letter) != 0) shorter += "|" + form;
    const bool is_register = std::string_view("dstwT").find(letter) != std::string_view::npos;
    const bool is_target = letter == 'p' || letter == 'j';
    form += is_register ? 'r' : is_target ? 'l' : letter == 'o' ? 'm' : letter == 'r' ? 'x' : 'v';
  }
  x.expect(shorter.empty() ? form : shorter.substr(1) + "|" + form);

  std::vector<Value> values;
  for (std::size_t i = 0; i < x.operands.size(); ++i) {
    if (x.is_register(i)) {
      values.emplace_back(x.reg(i));
    } else if (form[i] == 'm') {
      const Expander::Address address = x.reachable(x.address(i));
      values.insert(values.end(), {address.offset.as(Part::kLow), address.base});
    } else if (op == Op::kLui) {
      const std::optional negative = x.immediate(x.value(i), true);
      values.push_back(negative ? negative->as(Part::kLowUnsigned) : x.value(i));
    } else {
      values.push_back(x.value(i));
    }
  }
  x.out.instruction(op, values, bits);
}

void expand_instruction(Expander& x) {
  const std::string& name = x.statement.name;
  const Token& head = *x.statement.head;
  if (expand_pseudo_instruction(x)) return;
  if (const isa::Instruction* row = isa::find_instruction(name)) {
    return expand_machine_instruction(x, row->op);
  }
  if (is_floating_point(name)) {
    fail(head.place, "{} is a floating-point instruction, which this CPU does not have", head.text);
  }
  if (name == "rfe") fail(head.place, "rfe belongs to MIPS I; use eret");
  if (head.kind != TokenKind::kName) {
    fail(head.place, "a line starts with a label, an instruction or a directive, not '{}'",
         head.text);
  }
  std::string likely = suggestion(name, all_mnemonics());
  if (!x.operands.empty() ? is_mnemonic(x.operands[0][0].text) || x.operands[0][0].text[0] == '.'
                          : likely.empty()) {
    likely = fmt::format("; if it is a label, write '{}:'", head.text);
  }
  fail(head.place, "there is no instruction or macro '{}'{}", head.text, likely);
}

bool is_mnemonic(std::string_view name) {
  static const std::vector<std::string_view> kNames = all_mnemonics();
  return std::ranges::find(kNames, lower_case(name)) != kNames.end();
}

}  // namespace synapsex::assembler
