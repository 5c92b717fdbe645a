#pragma once

#include <cstdint>
#include <vector>

#include "models/isa/instructions.hpp"
#include "models/isa/memory_map.hpp"

namespace synapsex::sim {

/// Instructions for a known address, for the few programs that are made below the assembler.
struct MachineCode {
  std::uint32_t base;
  std::vector<std::uint32_t> words;

  [[nodiscard]] std::uint32_t here() const { return base + 4 * words.size(); }
  [[nodiscard]] bool holds(std::uint32_t address) const {
    return address >= base && address < here();
  }
  void emit(isa::Op op, std::initializer_list<std::int64_t> operands = {}) {
    words.push_back(isa::encode(op, operands, here()));
  }
  void nop() { words.push_back(0); }
  /// Always two instructions.
  void load_constant(std::uint32_t reg, std::uint32_t value) {
    emit(isa::Op::kLui, {reg, value >> 16});
    emit(isa::Op::kOri, {reg, reg, value & 0xFFFF});
  }
  /// A load or store within 32 KiB of address 0.
  void access(isa::Op op, std::uint32_t reg, std::uint32_t address) {
    emit(op, {reg, static_cast<std::int32_t>(address), 0});
  }
  void access(isa::Op op, std::uint32_t reg, isa::ConsoleRegister console) {
    access(op, reg, isa::kConsoleMirror.base + 4 * static_cast<std::uint32_t>(console));
  }
  void exit(std::uint32_t reg = 0) { access(isa::Op::kSw, reg, isa::ConsoleRegister::kExit); }
  void pad_to(std::uint32_t address) { words.resize((address - base) / 4); }
};

}  // namespace synapsex::sim
