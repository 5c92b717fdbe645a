// Turns one instruction, as written, into machine instructions.
#pragma once

#include <vector>

#include "sw/assembler/emitter.hpp"
#include "sw/assembler/spare_registers.hpp"

namespace synapsex::assembler {

/// The operands of one statement, and the sequences that many expansions share.
class Expander {
 public:
  Expander(const Statement& statement, Emitter& emitter, SpareRegisters& spare);

  const Statement& statement;
  Emitter& out;
  std::vector<Tokens> operands;

  /// Fails unless the operands match one of the forms, which | separates. A letter is an operand:
  /// r register, v value, l label, x register or value, m address.
  void expect(std::string_view forms) const;
  [[nodiscard]] bool is_register(std::size_t index) const;
  int reg(std::size_t index);
  /// Fails at once if the expression is wrong.
  Value value(std::size_t index);
  int temporary();

  void emit(isa::Op op, std::initializer_list<Value> values = {}) { out.instruction(op, values); }
  void load_constant(int destination, const Value& constant);
  /// The register that holds this operand: the temporary, if it is a constant other than 0.
  int in_register(std::size_t index);
  /// `constant`, if it fits an instruction's 16 bits.
  std::optional<Value> immediate(const Value& constant, bool is_signed);

  struct Address {
    Value offset;
    int base = 0;
  };
  Address address(std::size_t index);
  /// The same place, with an offset that still fits 16 bits when up to `reach` is added.
  Address reachable(const Address& address, int reach = 0);
  void load_address(int destination, const Address& address);

 private:
  SpareRegisters& spare_;
};

/// Fails for a mnemonic that does not exist.
void expand_instruction(Expander& expander);
/// False if the statement is not a pseudo-instruction, nor one with more forms than the machine's.
bool expand_pseudo_instruction(Expander& expander);
void expand_machine_instruction(Expander& expander, isa::Op op, std::uint32_t bits = 0);
std::vector<std::string_view> pseudo_mnemonics();

void expand_neural_command(Expander& expander);
/// At least what the statement takes of Section::kCommands.
std::uint64_t command_bytes(const Statement& statement);

}  // namespace synapsex::assembler
