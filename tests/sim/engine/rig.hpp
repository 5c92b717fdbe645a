#pragma once

#include <doctest/doctest.h>

#include <vector>

#include "models/isa/npu_commands.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/machine_code.hpp"

namespace synapsex::sim {

using enum isa::Op;
using u32 = std::uint32_t;

inline constexpr std::array kEngines{EngineKind::kRtl, EngineKind::kTlm, EngineKind::kLockstep};
inline constexpr u32 kT0 = 8, kT1 = 9, kT2 = 10, kT3 = 11;

/// An engine and a program under construction, in which any exception is a fault.
struct Rig : Observer {
  std::unique_ptr<Engine> engine;
  MachineCode code{isa::kText.base};
  std::vector<isa::Retirement> trace;
  std::array<std::uint64_t, 16> stalls{};

  explicit Rig(const EngineOptions& options = {EngineKind::kLockstep})
      : engine(make_engine(options)) {}

  void load() {
    engine->reset();
    trace.clear();
    stalls = {};
    MachineCode handler{isa::kExceptionVector};
    handler.access(kSw, 0, isa::ConsoleRegister::kFault);
    code.exit();
    for (const MachineCode& piece : {handler, code}) engine->write_words(piece.base, piece.words);
    engine->set_registers({.pc = code.base});
    code.words.clear();
  }
  Stop go() { return engine->run({.max_cycles = 100'000, .observer = this}); }
  Stop run() {
    load();
    return go();
  }

  [[nodiscard]] u32 reg(u32 number) const { return engine->registers().gpr[number]; }
  [[nodiscard]] std::uint64_t stalled_on(isa::Stall cause) const {
    return stalls[static_cast<int>(cause)];
  }
  void write_cp0(isa::Cp0Register number, u32 value) {
    code.load_constant(kT3, value);
    code.emit(kMtc0, {kT3, static_cast<u32>(number)});
  }
  void command(isa::CommandWord word, std::initializer_list<u32> operands) {
    u32 index = 0;
    for (const u32 operand : operands) {
      code.load_constant(kT3, operand);
      code.emit(kMtc2, {kT3, index++});
    }
    code.emit(kCop2, {word.encode()});
  }

  bool retired(const isa::Retirement& retirement, std::uint64_t /*cycle*/) override {
    trace.push_back(retirement);
    return true;
  }
  void stalled(isa::Stall cause, std::uint64_t cycles) override {
    stalls[static_cast<int>(cause)] += cycles;
  }
};

}  // namespace synapsex::sim
