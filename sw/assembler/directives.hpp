#pragma once

#include <optional>

#include "sw/assembler/emitter.hpp"

namespace synapsex::assembler {

/// The section that the statement switches to, if it does.
std::optional<Section> section_of(const Statement& statement);

/// For `NAME = value`, `.equ NAME, value` and `.set NAME, value`.
struct Constant {
  const Token* name;
  Tokens expression;
};
std::optional<Constant> constant_of(const Statement& statement);

/// Whether it is a directive that takes up memory.
bool emits_data(const Statement& statement);

class Directives {
 public:
  Directives(Emitter& emitter, Symbols& symbols) : out_(emitter), symbols_(symbols) {}

  /// Carries out a directive, or a line that continues a list of data. False for anything else.
  bool apply(const Statement& statement);

 private:
  void integers(Tokens list, std::uint32_t size);
  void strings(Tokens list, bool terminated);
  void list(std::string_view directive, Tokens items);
  void set();
  void reserve_named();
  /// The value of the only operand, or of operand `index`.
  std::uint32_t amount(std::size_t index, std::uint32_t most);

  Emitter& out_;
  Symbols& symbols_;
  const Statement* statement_ = nullptr;
  std::vector<Tokens> operands_;
  std::string open_list_;  ///< the directive that a bare list of values continues
  bool aligns_data_ = true;
  std::vector<bool> pushed_reorder_;
};

}  // namespace synapsex::assembler
