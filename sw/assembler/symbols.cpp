#include "sw/assembler/symbols.hpp"

#include <algorithm>
#include <charconv>

#include "models/base/text.hpp"
#include "models/isa/instructions.hpp"

namespace synapsex::assembler {
namespace {

using Number = std::optional<std::int64_t>;

constexpr int kMaxNesting = 256;
/// A long constant that waits for a label is evaluated again at each use.
constexpr std::size_t kMaxTokensEvaluated = 128'000'000;
/// Suggestions stop there, or a huge file with many errors would take errors times labels.
constexpr std::size_t kMaxNamesCompared = 1'000'000;

/// As in C. 0 for a token that is not a binary operator.
int precedence(const Token& token) {
  if (token.kind != TokenKind::kPunctuation) return 0;
  constexpr std::string_view kLevels[] = {"|", "^", "&", "<>", "+-", "*/%"};
  for (int level = 0; level < std::ssize(kLevels); ++level) {
    if (kLevels[level].find(token.text[0]) != std::string_view::npos) return level + 1;
  }
  return 0;
}

std::int64_t apply(const Token& operation, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  bool overflows = false;
  switch (const char symbol = operation.text[0]) {
    case '|':
      return left | right;
    case '^':
      return left ^ right;
    case '&':
      return left & right;
    case '<':
    case '>':
      if (right < 0 || right > 32) fail(operation.place, "a shift is 0 to 32 bits, not {}", right);
      if (symbol == '>') return left >> right;
      overflows = __builtin_mul_overflow(left, std::int64_t{1} << right, &result);
      break;
    case '/':
    case '%':
      if (right == 0) fail(operation.place, "this divides by zero");
      return symbol == '/' ? left / right : left % right;
    case '*':
      overflows = __builtin_mul_overflow(left, right, &result);
      break;
    default:
      overflows = __builtin_add_overflow(left, symbol == '+' ? right : -right, &result);
  }
  constexpr std::int64_t kLimit = std::int64_t{1} << 62;
  if (overflows || result > kLimit || result < -kLimit) {
    fail(operation.place, "this result is far too large for 32 bits");
  }
  return result;
}

std::int64_t parse_number(const Token& token) {
  const std::string text = lower_case(token.text);
  std::string_view digits = text;
  int base = 10;
  if (digits.starts_with("0x") || digits.starts_with("0b")) {
    base = digits[1] == 'x' ? 16 : 2;
    digits.remove_prefix(2);
  } else if (digits[0] == '0' && digits.find_first_of("89") == std::string_view::npos) {
    base = 8;
  }
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error == std::errc::result_out_of_range) {
    fail(token.place, "{} does not fit in 32 bits", token.text);
  }
  if (error == std::errc{} && end == digits.end()) return value;
  if (base != 16 && text.find_first_of(".e") != std::string::npos && text.back() != 'h') {
    fail(token.place, "{} is not an integer, and this CPU has no floating point", token.text);
  }
  fail(token.place, "'{}' is not a number; write it like 42, 0x2a or 0b101010", token.text);
}

}  // namespace

class Symbols::Evaluator {
 public:
  Evaluator(Symbols& symbols, Tokens tokens, std::uint32_t unit, int depth)
      : symbols_(symbols), rest_(tokens), last_(tokens.back()), unit_(unit), depth_(depth) {}

  Number whole() {
    const Number value = binary(1);
    if (!rest_.empty()) fail(rest_[0].place, "'{}' is not expected here", rest_[0].text);
    return value;
  }

 private:
  const Token& take() {
    if (rest_.empty()) fail(last_.place, "something is missing after '{}'", last_.text);
    const Token& token = rest_[0];
    if (++symbols_.tokens_evaluated_ > kMaxTokensEvaluated) {
      symbols_.context_.abandon(
          {token.place, fmt::format("the expressions take more than {} steps; shorten them",
                                    kMaxTokensEvaluated)});
    }
    rest_ = rest_.subspan(1);
    return token;
  }

  Number binary(int least) {
    Number left = unary();
    while (!rest_.empty() && precedence(rest_[0]) >= least) {
      const Token& operation = take();
      const Number right = binary(precedence(operation) + 1);
      left = left && right ? Number(apply(operation, *left, *right)) : std::nullopt;
    }
    return left;
  }

  Number unary() {
    const Token& token = take();
    if (++depth_ > kMaxNesting) fail(token.place, "this nests more than {} deep", kMaxNesting);
    const Number value = primary(token);
    --depth_;
    return value;
  }

  Number primary(const Token& token) {
    if (token.kind == TokenKind::kNumber) return parse_number(token);
    if (token.kind == TokenKind::kName) return symbol(token);
    if (token.kind == TokenKind::kCharacter) {
      const std::string bytes = unquote(token);
      if (bytes.size() == 1) return static_cast<unsigned char>(bytes[0]);
      fail(token.place, "{} is not one byte; a string goes in double quotes, after .asciiz",
           token.text);
    }
    if (token.is("(")) {
      const Number value = binary(1);
      if (rest_.empty()) fail(token.place, "this bracket is not closed");
      if (!rest_[0].is(")")) fail(rest_[0].place, "a ) is expected before '{}'", rest_[0].text);
      take();
      return value;
    }
    if (token.is("+")) return unary();
    if (token.is("-") || token.is("~") || token.text == "%hi" || token.text == "%lo") {
      const Number value = unary();
      if (!value) return value;
      if (token.is("-") || token.is("~")) return token.is("-") ? -*value : ~*value;
      return token.text == "%hi" ? high_half(*value) : low_half(*value);
    }
    if (token.kind == TokenKind::kParameter) {
      fail(token.place, "'{}' is not a parameter of this macro, nor %hi or %lo", token.text);
    }
    if (token.kind == TokenKind::kString) {
      fail(token.place, "a string cannot stand here; put it after .asciiz and use its label");
    }
    fail(token.place, "a number or a label is expected here, not '{}'", token.text);
  }

  Number symbol(const Token& name) {
    Definition& definition = symbols_.require(name, unit_);
    if (definition.value || definition.expression.empty()) return definition.value;
    if (definition.evaluating) fail(name.place, "'{}' is defined by itself", name.text);
    // One label without an address decides the outcome, and a = b + b would take 2^n steps.
    if (waiting_) return std::nullopt;
    definition.evaluating = true;
    try {
      definition.value =
          Evaluator(symbols_, definition.expression, definition.unit, depth_).whole();
    } catch (const Error&) {
      definition.evaluating = false;
      throw;
    }
    definition.evaluating = false;
    waiting_ = !definition.value;
    return definition.value;
  }

  Symbols& symbols_;
  Tokens rest_;
  const Token& last_;
  std::uint32_t unit_;
  int depth_;
  bool waiting_ = false;
};

void check_not_a_register(const Token& name) {
  const std::string lower = lower_case(name.text);
  if (register_number("$" + lower) && name.kind == TokenKind::kName) {
    fail(name.place, "a register starts with $; did you mean '${}'?", lower);
  }
  if (!lower.starts_with('$')) return;
  if (lower.size() > 2 && lower[1] == 'f' && lower[2] >= '0' && lower[2] <= '9') {
    fail(name.place, "{} is a floating-point register, which this CPU does not have", name.text);
  }
  std::vector<std::string_view> names(32);
  for (int number = 0; number < 32; ++number) names[number] = isa::register_name(number);
  fail(name.place, "there is no register {}{}", name.text, suggestion(lower, names));
}

void Symbols::define(const Token& name, std::uint32_t unit, Tokens expression) {
  Definition*& slot = local_[unit][name.text];
  if (slot == nullptr) {
    slot = &definitions_.emplace_back(Definition{name, unit, expression});
    return;
  }
  // A file of constants may be included twice.
  if (!expression.empty() && spelling(expression) == spelling(slot->expression)) return;
  fail(name.place, "'{}' is already defined at {}; give one of them another name", name.text,
       context_.location(slot->name.place));
}

void Symbols::share(const Token& name, std::uint32_t unit) {
  const auto own = local_[unit].find(name.text);
  if (own == local_[unit].end()) return;
  const Definition* first = shared_.try_emplace(name.text, own->second).first->second;
  if (first == own->second) return;
  fail(name.place, "'{}' is global in two files; the other is {}", name.text,
       context_.location(first->name.place));
}

Definition* Symbols::find(std::string_view name, std::uint32_t unit) {
  if (const auto own = local_[unit].find(name); own != local_[unit].end()) return own->second;
  const auto shared = shared_.find(name);
  return shared == shared_.end() ? nullptr : shared->second;
}

Definition* Symbols::find_anywhere(std::string_view name) {
  for (std::uint32_t unit = 0; unit < local_.size(); ++unit) {
    if (Definition* found = find(name, unit)) return found;
  }
  return nullptr;
}

Definition& Symbols::require(const Token& name, std::uint32_t unit) {
  if (Definition* found = find(name.text, unit)) return *found;
  if (name.text[0] == kHiddenMark) fail(name.place, "there is no such numbered label");
  if (const Definition* other = find_anywhere(name.text)) {
    fail(name.place, "'{}' belongs to another file; add .globl {} at {}", name.text, name.text,
         context_.location(other->name.place));
  }
  check_not_a_register(name);
  std::vector<std::string_view> names;
  for (const Definition& definition : definitions_) {
    if (++names_compared_ > kMaxNamesCompared) break;
    if (definition.name.text[0] != kHiddenMark) names.push_back(definition.name.text);
  }
  const std::string likely = suggestion(name.text, names);
  fail(name.place, "'{}' is not defined{}", name.text,
       likely.empty() ? "; it needs a label, or an .eqv above this line" : likely);
}

std::optional<std::int64_t> Symbols::evaluate(Tokens expression, std::uint32_t unit) {
  const Number value = Evaluator(*this, expression, unit, 0).whole();
  if (value && (*value < INT32_MIN || *value > UINT32_MAX)) {
    fail(expression[0].place, "{} does not fit in 32 bits", *value);
  }
  return value;
}

std::int64_t Symbols::evaluate_now(Tokens expression, std::uint32_t unit) {
  if (const Number value = evaluate(expression, unit)) return *value;
  fail(expression[0].place, "this value is needed before its label has an address; use a constant");
}

std::vector<Symbol> Symbols::labels() const {
  std::vector<Symbol> list;
  for (const Definition& definition : definitions_) {
    if (!definition.expression.empty() || !definition.value ||
        definition.name.text[0] == kHiddenMark) {
      continue;
    }
    list.push_back({std::string(definition.name.text),
                    static_cast<std::uint32_t>(*definition.value), definition.code});
  }
  std::ranges::stable_sort(list, {}, &Symbol::address);
  return list;
}

}  // namespace synapsex::assembler
