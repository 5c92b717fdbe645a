#include "sw/assembler/statement.hpp"

#include "models/base/text.hpp"

namespace synapsex::assembler {
namespace {

bool ends_value(const Token& token) {
  if (token.kind == TokenKind::kParameter) return token.text != "%hi" && token.text != "%lo";
  return token.kind != TokenKind::kPunctuation || token.is(")");
}

/// Whether a comma is missing between `previous` and `rest`.
bool starts_operand(const Token& previous, Tokens rest, bool list) {
  if (!ends_value(previous)) return false;
  if (previous.kind == TokenKind::kRegister) return true;
  const Token& token = rest[0];
  const Token& next = rest.size() > 1 ? rest[1] : token;
  if (token.is("(")) return token.spaced && next.kind != TokenKind::kRegister;
  if (token.is("-")) return list && token.spaced && !next.spaced && next.kind == TokenKind::kNumber;
  return token.kind != TokenKind::kPunctuation || token.is("~");
}

}  // namespace

Statement::Statement(std::vector<Token> line, Place line_site, std::uint32_t line_unit)
    : tokens(std::move(line)), site(line_site), unit(line_unit) {
  const std::size_t first = label_tokens(tokens);
  for (std::size_t i = 0; i < first; i += 2) labels.push_back(tokens[i]);
  if (first == tokens.size()) return;
  head = &tokens[first];
  name = lower_case(head->text);
  rest = Tokens(tokens).subspan(first + 1);
}

std::size_t label_tokens(Tokens tokens) {
  std::size_t at = 0;
  while (at + 1 < tokens.size() && tokens[at + 1].is(":")) {
    // "0 : 10" on a line of its own repeats a datum; "1: nop" is a numbered label.
    const bool numbered = tokens[at].kind == TokenKind::kNumber &&
                          (at + 2 == tokens.size() || tokens[at + 2].kind == TokenKind::kName);
    if (tokens[at].kind != TokenKind::kName && !numbered) break;
    at += 2;
  }
  return at;
}

std::vector<Tokens> split_operands(Tokens tokens, bool list) {
  std::vector<Tokens> operands;
  std::size_t start = 0;
  int depth = 0;
  const auto finish = [&](std::size_t end) {
    if (end > start) operands.push_back(tokens.subspan(start, end - start));
    start = end;
  };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (depth == 0 && tokens[at].is(",")) {
      finish(at);
      ++start;
    } else if (depth == 0 && at > start &&
               starts_operand(tokens[at - 1], tokens.subspan(at), list)) {
      finish(at);
    }
    if (tokens[at].is("(")) ++depth;
    if (tokens[at].is(")") && depth > 0) --depth;
  }
  finish(tokens.size());
  return operands;
}

std::optional<int> as_register(Tokens operand) {
  if (operand.size() != 1 || operand[0].kind != TokenKind::kRegister) return std::nullopt;
  return register_number(operand[0].text);
}

bool has_base(Tokens operand) {
  return operand.size() >= 3 && operand.back().is(")") && operand.end()[-3].is("(") &&
         operand.end()[-2].kind == TokenKind::kRegister;
}

}  // namespace synapsex::assembler
