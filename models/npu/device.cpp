#include "models/npu/device.hpp"

#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "models/npu/executor.hpp"

namespace synapsex::npu {

using isa::Command;
using isa::NpuError;
using isa::NpuRegister;

class Device::State {
 public:
  State(const isa::Configuration& configuration, Memory& memory, HostHandler host,
        std::uint32_t memory_latency)
      : configuration_(configuration),
        memory_latency_(memory_latency),
        host_(std::move(host)),
        executor_(configuration, memory) {
    reset();
  }

  void reset() {
    registers_ = {};
    at(NpuRegister::kSeed) = isa::kDefaultSeed;
    at(NpuRegister::kPasses) = isa::kDefaultPasses;
    at(NpuRegister::kArraySize) = configuration_.array_size;
    at(NpuRegister::kBusBytes) = configuration_.bus_bytes;
    at(NpuRegister::kScratchpadBytes) = configuration_.scratchpad_bytes;
    image_ = 0;
    inferences_.clear();
    executor_.reset();
  }

  std::uint32_t& at(NpuRegister reg) { return registers_.at(static_cast<std::uint32_t>(reg)); }

  Outcome command(std::uint32_t word) {
    const auto decoded = isa::CommandWord::decode(word);
    Timeline timeline(configuration_, memory_latency_);
    NpuError error = NpuError::kNone;
    try {
      run(decoded.command, gather_operands(decoded.block_address, timeline), timeline);
    } catch (const Failure& failure) {
      error = failure.error;
    }
    at(NpuRegister::kCommand) = word;
    at(NpuRegister::kStatus) = decoded.no_wait ? isa::kStatusDone : 0;
    at(NpuRegister::kError) = static_cast<std::uint32_t>(error);
    at(NpuRegister::kCycles) = timeline.cycles();
    at(NpuRegister::kMacsLow) = timeline.macs();
    at(NpuRegister::kMacsHigh) = timeline.macs() >> 32;
    at(NpuRegister::kBytesRead) = timeline.bytes_read();
    at(NpuRegister::kBytesWritten) = timeline.bytes_written();
    return {decoded.no_wait || error == NpuError::kNone, timeline.cycles()};
  }

 private:
  struct Inference {
    std::uint32_t argmax;
    std::uint32_t classes;
    std::uint32_t result;
  };

  template <typename Record>
  Record fetch(std::uint32_t address, Timeline& timeline) {
    Record record{};
    timeline.access(isa::kRecordBytes);
    executor_.read(address, &record, sizeof record);
    return record;
  }

  isa::Operands gather_operands(std::uint32_t block_address, Timeline& timeline) {
    isa::CommandBlock block{.register_mask = ~0U};
    if (block_address != 0) block = fetch<isa::CommandBlock>(block_address, timeline);
    for (std::uint32_t i = 0; i < isa::kNpuOperands; ++i) {
      if ((block.register_mask >> i & 1) != 0) block.operands[i] = registers_[i];
    }
    return block.operands;
  }

  void run(Command command, const isa::Operands& operands, Timeline& timeline) {
    const Executor::Context context{at(NpuRegister::kSeed), image_, timeline};
    switch (command) {
      case Command::kInfer:
        return infer(operands[0], operands[1] != 0, operands[2], context);
      case Command::kSetInput:
        image_ = operands[0];
        return;
      case Command::kGetProbs:
      case Command::kGetVariance: {
        const Inference& last = inference(operands[0]);
        const std::uint32_t bytes = 4 * last.classes;
        const std::uint32_t skipped = command == Command::kGetVariance ? bytes : 0;
        return executor_.copy(operands[1], last.result + skipped, bytes, context);
      }
      case Command::kMatmul:
        return executor_.matmul(operands[0], operands[1], operands[2], operands[3], operands[4],
                                operands[5], context);
      case Command::kRun:
        if (operands[0] % isa::kRecordBytes != 0) throw Failure{NpuError::kBadOperand};
        return executor_.run_list(operands[0], pass_count(0), context);
      case Command::kGetArgmax:
        at(NpuRegister::kResult) = inference(operands[0]).argmax;
        return;
      case Command::kGetNumClasses:
        at(NpuRegister::kResult) = fetch<std::uint32_t>(isa::kClassCountAddress, timeline);
        return;
      case Command::kMajorityVote:
        at(NpuRegister::kResult) = vote(timeline);
        return;
      default:
        if (static_cast<std::uint32_t>(command) < isa::kFirstHostCommand) {
          throw Failure{NpuError::kUnknownCommand};
        }
        for (std::uint32_t word = 0; word <= isa::kNpuOperands; ++word) timeline.access(4);
        if (!host_ || !host_(command, operands)) throw Failure{NpuError::kHostFailed};
    }
  }

  std::uint32_t pass_count(std::uint32_t given) {
    const std::uint32_t passes = given != 0 ? given : at(NpuRegister::kPasses);
    if (passes == 0 || passes > isa::kMaxPasses) throw Failure{NpuError::kBadOperand};
    return passes;
  }

  void infer(std::uint32_t id, bool dropout, std::uint32_t passes, Executor::Context context) {
    if (id >= isa::kMaxNetworks) throw Failure{NpuError::kNoNetwork};
    const auto entry = fetch<isa::NetworkEntry>(isa::kNetworkTable + id * sizeof(isa::NetworkEntry),
                                                context.timeline);
    if (entry.classes == 0 || entry.classes > isa::kMaxClasses) throw Failure{NpuError::kNoNetwork};
    if (context.input == 0) context.input = entry.image;
    if (context.input == 0) throw Failure{NpuError::kNoInput};
    executor_.run_list(dropout ? entry.dropout_list : entry.plain_list,
                       dropout ? pass_count(passes) : 1, context);
    inferences_[id] = {executor_.argmax(), entry.classes, entry.result};
    at(NpuRegister::kResult) = executor_.argmax();
  }

  const Inference& inference(std::uint32_t id) {
    const auto found = inferences_.find(id);
    if (found == inferences_.end()) throw Failure{NpuError::kNotInferred};
    return found->second;
  }

  std::uint32_t vote(Timeline& timeline) {
    if (inferences_.empty()) throw Failure{NpuError::kNotInferred};
    std::tuple<int, std::uint64_t, std::int64_t> best;
    for (const auto& [nominator_id, nominator] : inferences_) {
      int votes = 0;
      std::uint64_t means = 0;
      for (const auto& [id, voter] : inferences_) {
        votes += voter.argmax == nominator.argmax ? 1 : 0;
        if (nominator.argmax >= voter.classes) continue;
        means += fetch<std::uint32_t>((voter.result & ~3U) + 4 * nominator.argmax, timeline);
      }
      best = std::max(best, {votes, means, -std::int64_t{nominator.argmax}});
    }
    return -std::get<2>(best);
  }

  isa::Configuration configuration_;
  std::uint32_t memory_latency_;
  HostHandler host_;
  Executor executor_;
  std::array<std::uint32_t, 32> registers_{};
  std::uint32_t image_ = 0;  ///< from SET_INPUT
  std::map<std::uint32_t, Inference> inferences_;
};

Device::Device(const isa::Configuration& configuration, Memory& memory, HostHandler host,
               std::uint32_t memory_latency)
    : state_(std::make_unique<State>(configuration, memory, std::move(host), memory_latency)) {}

Device::~Device() = default;

void Device::reset() { state_->reset(); }

std::uint32_t Device::read(NpuRegister reg) const { return state_->at(reg); }

Device::Outcome Device::write(NpuRegister reg, std::uint32_t value) {
  if (reg == NpuRegister::kCommand) return state_->command(value);
  if (reg == NpuRegister::kStatus) state_->at(reg) = 0;
  if (reg < NpuRegister::kCommand || reg == NpuRegister::kSeed || reg == NpuRegister::kPasses) {
    state_->at(reg) = value;
  }
  return {};
}

}  // namespace synapsex::npu
