// Finds real registers for $t10, $t11, $t12 and the assembler's temporary.
#pragma once

#include <array>
#include <vector>

#include "sw/assembler/statement.hpp"

namespace synapsex::assembler {

class SpareRegisters {
 public:
  explicit SpareRegisters(std::span<const Statement> statements);

  /// 0 to 31, for any register token.
  int number(const Token& name);
  /// A handler has its own, since it can interrupt the use of the other.
  int temporary(bool kernel, Place place);
  [[nodiscard]] const std::vector<RegisterAlias>& aliases() const { return aliases_; }

 private:
  int take(std::string_view name, Place place);

  std::vector<int> free_;
  std::vector<RegisterAlias> aliases_;
};

}  // namespace synapsex::assembler
