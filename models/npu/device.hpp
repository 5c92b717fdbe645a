#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "models/base/memory.hpp"
#include "models/isa/configuration.hpp"
#include "models/isa/npu_commands.hpp"

namespace synapsex::npu {

/// Carries out a command from isa::kFirstHostCommand up. False if it failed.
using HostHandler = std::function<bool(isa::Command, const isa::Operands&)>;

/// The NPU as software sees it, bit for bit. A command runs to its end within the write that starts
/// it. Only the counters and the busy bit, which depend on time, can differ from the RTL's.
class Device {
 public:
  struct Outcome {
    bool acknowledged = true;  ///< false: the bus answers ERR, and the error register says why
    std::uint64_t cycles = 0;  ///< an estimate of how long the command would take
  };

  Device(const isa::Configuration& configuration, Memory& memory, HostHandler host,
         std::uint32_t memory_latency = 20);
  ~Device();

  void reset();
  [[nodiscard]] std::uint32_t read(isa::NpuRegister reg) const;
  Outcome write(isa::NpuRegister reg, std::uint32_t value);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace synapsex::npu
