// The SoC's bus, memories, console and NPU as SystemC modules, behind a header without SystemC.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "models/cpu/core.hpp"
#include "models/npu/device.hpp"
#include "models/tlm/storage.hpp"

namespace synapsex::tlm {

/// Where the platform meets the outside.
struct Connections {
  npu::HostHandler host;
  std::function<int()> console_read = [] { return -1; };
  std::function<void(isa::ConsoleRegister, std::uint32_t)> console_write = [](auto, auto) {};
  /// After each access to the NPU: the cycle from which its interrupt is high, or cpu::kNever.
  std::function<void(std::uint64_t)> npu_interrupt = [](std::uint64_t) {};
  std::function<void(isa::Region)> npu_wrote;
};

/// Time is carried in the transactions' delays, so the SystemC kernel never starts and a process
/// may hold any number of platforms.
class Platform final : public cpu::Bus {
 public:
  Platform(const isa::Configuration& configuration, std::uint32_t memory_latency, Storage& storage,
           Connections connections);
  ~Platform() override;

  void reset();
  /// Gives the core the DMI pointers of the on-chip memories.
  void map_into(cpu::Core& core);
  bool transfer(cpu::Access& access, std::uint64_t& cycle) override;
  /// When the NPU's last command ends.
  [[nodiscard]] std::uint64_t npu_idle_cycle() const;

 private:
  class Modules;
  std::unique_ptr<Modules> modules_;
};

}  // namespace synapsex::tlm
