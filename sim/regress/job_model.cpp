#include "sim/regress/job_model.hpp"

#include "models/npu/descriptors.hpp"

namespace synapsex::sim {
namespace {

using isa::NpuRegister;

/// Where no job goes: a list, and behind it a copy of the scratchpad.
constexpr std::uint32_t kSpare = isa::kExternal.base + isa::kExternal.size - (8 << 20);
constexpr std::uint32_t kCopy = kSpare + 4096;

class WatchedMemory final : public Memory {
 public:
  explicit WatchedMemory(Memory& memory) : memory_(memory) {}

  const std::uint8_t* readable(std::uint32_t address, std::uint32_t size) override {
    read.push_back({address, size});
    return memory_.readable(address, size);
  }
  std::uint8_t* writable(std::uint32_t address, std::uint32_t size) override {
    std::uint8_t* bytes = memory_.writable(address, size);
    if (bytes != nullptr) written.push_back({address, size});
    return bytes;
  }

  std::vector<isa::Region> read;
  std::vector<isa::Region> written;

 private:
  Memory& memory_;
};

void issue(npu::Device& device, const NpuJob::Call& call) {
  device.write(NpuRegister::kSeed, call.seed);
  device.write(NpuRegister::kPasses, call.passes);
  for (std::uint32_t i = 0; i < isa::kNpuOperands; ++i)
    device.write(NpuRegister{i}, call.operands[i]);
  if (!call.block_is_unmapped)
    device.write(NpuRegister::kCommand, isa::CommandWord{call.command}.encode());
}

}  // namespace

JobModel::JobModel(const isa::Configuration& configuration)
    : configuration_(configuration),
      memory_(make_engine({EngineKind::kTlm, configuration})),
      noise_(configuration.scratchpad_bytes) {
  Random random(1);
  for (std::uint8_t& byte : noise_) byte = random.word() | 1;
}

JobModel::Effects JobModel::run(const NpuJob& job, bool noisy) {
  memory_->reset();
  job.program().load_into(*memory_);
  WatchedMemory watched(memory_->memory());
  npu::Device device(configuration_, watched, {});
  const std::uint32_t size = configuration_.scratchpad_bytes;
  const auto run_one = [&](const isa::Descriptor& d) {
    memory_->write(kSpare, bytes_of(std::span(&d, 1)));
    issue(device, {isa::Command::kRun, {kSpare}});
    watched.read.clear();
    watched.written.clear();
  };
  if (noisy) {
    memory_->write(kCopy, noise_);
    run_one(npu::transfer(isa::Operation::kLoad, 0, kCopy, size));
  }

  Effects effects;
  for (const NpuJob::Call& call : job.calls) {
    issue(device, call);
    effects.registers.push_back(device.read(NpuRegister::kError));
    effects.registers.push_back(device.read(NpuRegister::kResult));
  }
  effects.read = watched.read;
  for (const isa::Region& region : watched.written) {
    const std::vector<std::uint8_t> bytes = read(region.base, region.size);
    effects.written.insert(effects.written.end(), bytes.begin(), bytes.end());
  }
  run_one(npu::transfer(isa::Operation::kStore, kCopy, 0, size));
  effects.scratchpad = read(kCopy, size);
  return effects;
}

bool JobModel::is_self_contained(const NpuJob& job) {
  const Effects clean = run(job);
  const Effects noisy = run(job, true);
  return clean.written == noisy.written && clean.registers == noisy.registers;
}

std::vector<std::uint8_t> JobModel::read(std::uint32_t address, std::uint32_t size) {
  if (memory_->memory().readable(address, size) == nullptr) return {};
  return memory_->read(address, size);
}

}  // namespace synapsex::sim
