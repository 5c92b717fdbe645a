#include "sim/engine/npu_driver.hpp"

#include <cstring>

#include "sim/engine/machine_code.hpp"

namespace synapsex::sim {

NpuReply call_npu(Engine& engine, const NpuCall& call) {
  using isa::Op;
  constexpr std::uint32_t kScratch = 8;
  NpuReply reply{};

  // A command that fails comes here by its exception, and one that succeeds by a jump.
  MachineCode code{isa::kExceptionVector};
  for (std::uint32_t reg = 0; reg < reply.registers.size(); ++reg) {
    code.emit(Op::kMfc2, {kScratch, reg});
    code.access(Op::kSw, kScratch, isa::kBootRam.base + 4 * reg);
  }
  code.exit();

  const std::uint32_t start = code.here();
  const auto set = [&](std::uint32_t reg, std::uint32_t value) {
    code.load_constant(kScratch, value);
    code.emit(Op::kMtc2, {kScratch, reg});
  };
  for (const auto& [reg, value] : call.settings) set(static_cast<std::uint32_t>(reg), value);
  for (std::uint32_t i = 0; i < call.operands.size(); ++i) set(i, call.operands[i]);
  code.emit(Op::kCop2, {isa::CommandWord{call.command}.encode()});
  code.emit(Op::kJ, {isa::kExceptionVector});
  code.nop();

  engine.write_words(code.base, code.words);
  engine.set_registers({.pc = start});
  reply.stop = engine.run({.max_cycles = call.max_cycles});
  std::memcpy(reply.registers.data(),
              engine.read(isa::kBootRam.base, sizeof reply.registers).data(),
              sizeof reply.registers);
  return reply;
}

}  // namespace synapsex::sim
