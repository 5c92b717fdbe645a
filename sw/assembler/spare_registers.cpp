#include "sw/assembler/spare_registers.hpp"

#include <algorithm>
#include <bitset>

#include "models/base/text.hpp"

namespace synapsex::assembler {

SpareRegisters::SpareRegisters(std::span<const Statement> statements) {
  std::bitset<kFirstExtraRegister + kExtraRegisters> named;
  bool makes_system_calls = false;
  for (const Statement& statement : statements) {
    makes_system_calls |= statement.name == "syscall";
    // The last register of these belongs to a coprocessor.
    const bool coprocessor = statement.name == "mfc0" || statement.name == "mtc0" ||
                             statement.name == "mfc2" || statement.name == "mtc2";
    for (const Token& token : statement.rest) {
      if (token.kind != TokenKind::kRegister) continue;
      named.set(register_number(token.text).value_or(0));
      if (coprocessor) break;
    }
  }
  std::string order =
      "$at $t8 $t7 $t6 $t5 $t4 $t3 $t2 $t1 $t0 $s7 $s6 $s5 $s4 $s3 $s2 $s1 $s0 $fp $v1";
  if (!makes_system_calls) order += " $a3 $a2 $a1 $a0 $v0";
  for (const Token& name : lex(order)) {
    const int number = register_number(name.text).value_or(0);
    if (!named[number]) free_.push_back(number);
  }
}

int SpareRegisters::number(const Token& name) {
  const int number = register_number(name.text).value_or(0);
  return number < kFirstExtraRegister ? number : take(lower_case(name.text), name.place);
}

int SpareRegisters::temporary(bool kernel, Place place) {
  return take(kernel ? "kernel_temporary" : "temporary", place);
}

int SpareRegisters::take(std::string_view name, Place place) {
  const auto taken = std::ranges::find(aliases_, name, &RegisterAlias::name);
  if (taken != aliases_.end()) return static_cast<int>(taken->number);
  if (free_.empty()) {
    fail(place, "no register is free to serve as {}; leave one of $at, $t0-$t8 or $s0-$s7 unused",
         name[0] == '$' ? name : "the assembler's temporary");
  }
  // The first, $at if it is free, is kept for the temporary.
  const auto choice = name[0] == '$' && free_.size() > 1 ? free_.begin() + 1 : free_.begin();
  const int number = *choice;
  free_.erase(choice);
  aliases_.push_back({std::string(name), static_cast<std::uint32_t>(number)});
  return number;
}

}  // namespace synapsex::assembler
