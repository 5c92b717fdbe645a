// The program that carries out an NPU job.
#include <array>

#include "sim/regress/npu_jobs.hpp"

namespace synapsex::sim {
namespace {

using enum isa::Op;
using isa::NpuRegister;

constexpr std::uint32_t kT0 = 8, kT1 = 9, kT2 = 10, kK0 = 26;
constexpr std::uint32_t kBlocks = isa::kText.base + isa::kText.size / 2;
constexpr std::uint32_t kUnmappedBlock = sizeof(isa::CommandBlock);
constexpr std::uint32_t kCpuExternal = isa::kExternal.base + isa::kExternal.size - 0x10000;
constexpr std::uint32_t kContendingTurns = 24;

constexpr std::uint32_t number(auto enumerator) { return static_cast<std::uint32_t>(enumerator); }

class Writer {
 public:
  explicit Writer(const NpuJob& job) {
    registers_[number(NpuRegister::kSeed)] = isa::kDefaultSeed;
    registers_[number(NpuRegister::kPasses)] = isa::kDefaultPasses;
    program.data = job.memory;
    if (!job.list.empty()) {
      program.data.push_back(Bytes::of(job.list_address, job.list));
      program.data.back().data.resize((job.list.size() + 1) * sizeof(isa::Descriptor));
    }
    for (const NpuJob::Call& call : job.calls) {
      issue(call);
      if (call.contended) contend();
      if (job.reads_registers) read_registers();
    }
    program.code.exit();
    if (!blocks_.empty()) program.data.push_back(Bytes::of(kBlocks, blocks_));
    skip_failed_commands();
  }

  Program program;

 private:
  void set(std::uint32_t reg, std::uint32_t value) {
    if (std::exchange(registers_[reg], value) == value) return;
    if (value <= 0xFFFF) {
      program.code.emit(kOri, {kT0, 0, value});
    } else {
      program.code.load_constant(kT0, value);
    }
    program.code.emit(kMtc2, {kT0, reg});
  }

  void issue(const NpuJob::Call& call) {
    set(number(NpuRegister::kSeed), call.seed);
    set(number(NpuRegister::kPasses), call.passes);
    isa::CommandBlock block{call.register_mask.value_or(~0U), call.operands};
    for (std::uint32_t i = 0; i < isa::kNpuOperands; ++i) {
      const bool in_register = (block.register_mask >> i & 1) != 0;
      set(i, in_register ? call.operands[i] : ~call.operands[i]);
      if (in_register) block.operands[i] = ~call.operands[i];
    }
    std::uint32_t address = call.block_is_unmapped ? kUnmappedBlock : 0;
    if (call.register_mask) {
      address = kBlocks + blocks_.size() * sizeof block;
      blocks_.push_back(block);
    }
    program.code.emit(kCop2, {isa::CommandWord{call.command, address, call.contended}.encode()});
  }

  void contend() {
    MachineCode& code = program.code;
    code.emit(kLui, {kT2, kCpuExternal >> 16});
    code.emit(kOri, {kT1, 0, kContendingTurns});
    const std::uint32_t top = code.here();
    code.emit(kSw, {kT1, 0, kT2});
    code.access(kSw, kT1, isa::kBootRam.base);
    code.access(kLw, kT0, isa::kBootRam.base);
    code.emit(kMfc2, {kT0, number(NpuRegister::kStatus)});
    code.emit(kLw, {kT0, 0, kT2});
    code.emit(kBgtz, {kT1, top});
    code.emit(kAddiu, {kT1, kT1, -1});
    // A write waits for the command's end; lockstep then gives it a few instructions to be seen.
    code.emit(kMtc2, {0, number(NpuRegister::kCycles)});
    code.pad_to(code.here() + 16);
  }

  void read_registers() {
    for (std::uint32_t reg = number(NpuRegister::kCommand);
         reg <= number(NpuRegister::kEnsembleCycles); ++reg) {
      program.code.emit(kMfc2, {kT0, reg});
    }
  }

  void skip_failed_commands() {
    MachineCode& handler = program.handler;
    handler.emit(kMfc0, {kK0, number(isa::Cp0Register::kEpc)});
    handler.emit(kAddiu, {kK0, kK0, 4});
    handler.emit(kMtc0, {kK0, number(isa::Cp0Register::kEpc)});
    handler.emit(kEret);
    handler.exit();
  }

  std::array<std::uint32_t, 32> registers_{};
  std::vector<isa::CommandBlock> blocks_;
};

}  // namespace

Program NpuJob::program() const { return Writer(*this).program; }

}  // namespace synapsex::sim
