#include "sw/assembler/lexer.hpp"

#include <algorithm>
#include <charconv>

#include "models/base/text.hpp"
#include "models/isa/instructions.hpp"

namespace synapsex::assembler {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
// UTF-8 for U+2000 to U+203F: the quotes and dashes that a word processor puts in.
constexpr std::string_view kTypographic = "\xE2\x80";
constexpr std::string_view kMinusSign = "\xE2\x88\x92";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_'; }
bool is_typographic(std::string_view rest) {
  return rest.starts_with(kTypographic) || rest.starts_with(kMinusSign);
}

std::size_t space_length(std::string_view rest) {
  constexpr std::string_view kSpaces = " \t\f\v\r\n\x1A";
  if (rest.starts_with(kNoBreakSpace)) return kNoBreakSpace.size();
  return kSpaces.find(rest[0]) != std::string_view::npos ? 1 : 0;
}

bool continues_name(std::string_view rest) {
  if (rest.empty()) return false;
  if ((rest[0] & 0x80) != 0) return space_length(rest) == 0 && !is_typographic(rest);
  return is_letter(rest[0]) || is_digit(rest[0]) || rest[0] == '.';
}

std::size_t name_end(std::string_view rest, std::size_t from) {
  while (continues_name(rest.substr(from))) ++from;
  return from;
}

std::size_t number_end(std::string_view rest) {
  const std::size_t end = name_end(rest, 0);
  const bool has_exponent = (rest[end - 1] | 0x20) == 'e' && (rest[1] | 0x20) != 'x' &&
                            end + 1 < rest.size() && (rest[end] == '-' || rest[end] == '+') &&
                            is_digit(rest[end + 1]);
  return has_exponent ? name_end(rest, end + 1) : end;
}

std::pair<TokenKind, std::size_t> next_token(std::string_view rest) {
  using enum TokenKind;
  const char first = rest[0];
  const char second = rest.size() > 1 ? rest[1] : '\0';
  if (first == '#' || first == ';') return {kComment, rest.size()};
  if (first == '"' || first == '\'') {
    for (std::size_t at = 1; at < rest.size(); at += rest[at] == '\\' ? 2 : 1) {
      if (rest[at] == first) return {first == '"' ? kString : kCharacter, at + 1};
    }
    return {kInvalid, rest.size()};
  }
  if (is_digit(first) || (first == '.' && is_digit(second))) return {kNumber, number_end(rest)};
  if (continues_name(rest)) return {kName, name_end(rest, 1)};
  if (first == '$') {
    const std::size_t end = name_end(rest, 1);
    return {register_number(rest.substr(0, end)) ? kRegister : kName, end};
  }
  if ((first == '%' || first == '\\') && is_letter(second)) return {kParameter, name_end(rest, 1)};
  if (first == second && (first == '<' || first == '>')) return {kPunctuation, 2};
  if (first == '/' && (second == '/' || second == '*')) return {kInvalid, rest.size()};
  if (std::string_view(",:()+-*/%&|^~=@").find(first) != std::string_view::npos) {
    return {kPunctuation, 1};
  }
  return {kInvalid, is_typographic(rest) ? std::min<std::size_t>(3, rest.size()) : 1};
}

}  // namespace

std::vector<Token> lex(std::string_view line, Place start) {
  std::vector<Token> tokens;
  bool spaced = false;
  for (std::size_t at = 0; at < line.size();) {
    const std::string_view rest = line.substr(at);
    if (const std::size_t space = space_length(rest); space > 0) {
      at += space;
      spaced = true;
      continue;
    }
    const auto [kind, length] = next_token(rest);
    start.column = at + 1;
    tokens.push_back({kind, spaced, rest.substr(0, length), start});
    at += length;
    spaced = false;
  }
  return tokens;
}

std::optional<int> register_number(std::string_view name) {
  if (name.size() < 2 || name.size() > 5 || name[0] != '$') return std::nullopt;
  int number = 0;
  if (std::from_chars(name.begin() + 1, name.end(), number).ptr == name.end()) {
    return number >= 0 && number < 32 ? std::optional(number) : std::nullopt;
  }
  std::string lower = lower_case(name);
  if (lower == "$s8") lower = "$fp";
  for (number = 0; number < 32; ++number) {
    if (isa::register_name(number) == lower) return number;
  }
  if (lower == "$t10" || lower == "$t11" || lower == "$t12") {
    return kFirstExtraRegister + lower.back() - '0';
  }
  return std::nullopt;
}

}  // namespace synapsex::assembler
