#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sw/assembler/context.hpp"

namespace synapsex::assembler {

/// One line, after macros and .eqv. Its spans point into `tokens`, which a move leaves in place.
struct Statement {
  std::vector<Token> tokens;
  Place site;              ///< the line that the user wrote: for the body of a macro, the call
  std::uint32_t unit = 0;  ///< which source file's symbols it sees
  std::vector<Token> labels;
  const Token* head = nullptr;  ///< the mnemonic or directive; null if there are only labels
  std::string name;             ///< of the head, in lower case
  Tokens rest;                  ///< after the head

  Statement(std::vector<Token> line, Place line_site, std::uint32_t line_unit);
  Statement(Statement&&) = default;
  Statement& operator=(Statement&&) = default;
};

/// How many of the first tokens are labels and their colons.
std::size_t label_tokens(Tokens tokens);

/// Splits at commas, and where one is left out. In a `list`, "1 -2" is two operands.
std::vector<Tokens> split_operands(Tokens tokens, bool list = false);

std::optional<int> as_register(Tokens operand);
/// Whether it ends in "($register)".
bool has_base(Tokens operand);

}  // namespace synapsex::assembler
