// Splits one line of assembly into tokens. No token spans lines, so an editor can call this alone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace synapsex::assembler {

enum class TokenKind : std::uint8_t {
  kName,       ///< a mnemonic, a directive or a symbol, which may start with $
  kRegister,   ///< one that register_number knows
  kParameter,  ///< %name or \name in a macro; also %hi and %lo
  kNumber,
  kString,
  kCharacter,
  kPunctuation,
  kComment,
  kInvalid,  ///< a stray character, or a quotation that is not closed
};

struct Place {
  std::uint32_t file = 0;
  std::uint32_t line = 0;    ///< from 1
  std::uint32_t column = 0;  ///< from 1, in bytes

  bool operator==(const Place&) const = default;
};

struct Token {
  TokenKind kind = TokenKind::kInvalid;
  bool spaced = false;    ///< follows white space
  std::string_view text;  ///< a part of the line, quotes included
  Place place;

  [[nodiscard]] bool is(std::string_view punctuation) const {
    return kind == TokenKind::kPunctuation && text == punctuation;
  }
};

/// Never fails. Each token's place is `start` with the token's own column.
std::vector<Token> lex(std::string_view line, Place start = {});

/// register_number gives $t10, $t11 and $t12 the numbers from here.
inline constexpr int kFirstExtraRegister = 32;
inline constexpr int kExtraRegisters = 3;

/// From "$t0", "$8" or "$T0".
std::optional<int> register_number(std::string_view name);
/// Of an instruction, a pseudo-instruction or OP_NEUR, in any letter case.
bool is_mnemonic(std::string_view name);

}  // namespace synapsex::assembler
