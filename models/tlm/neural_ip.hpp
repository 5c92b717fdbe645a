// The NPU as a SystemC module, for this project's platform or any other.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <functional>
#include <systemc>
#include <tlm>

#include "models/npu/device.hpp"

namespace synapsex::tlm {

/// A loosely timed model on the TLM-2.0 base protocol. A command does its work within the write
/// that starts it, and its estimated duration is added to that write's delay. After a no_wait
/// command it shows in the status register instead, and delays the next write.
class NeuralIp : public sc_core::sc_module, private Memory {
 public:
  /// Aligned 32-bit words, at 4 x isa::NpuRegister. A failed command gets an error response.
  tlm_utils::simple_target_socket<NeuralIp> registers{"registers"};
  /// Uses the SoC's addresses, and needs DMI: memory that refuses it is a bus error to the NPU.
  tlm_utils::simple_initiator_socket<NeuralIp> memory{"memory"};
  /// Told of each range of memory that a command writes.
  std::function<void(isa::Region)> on_write;

  NeuralIp(const sc_core::sc_module_name& name, const isa::Configuration& configuration,
           npu::HostHandler host, const sc_core::sc_time& clock_period,
           std::uint32_t memory_latency = 20);

  void reset();
  /// When the last command ends.
  [[nodiscard]] sc_core::sc_time idle_time() const { return idle_time_; }
  /// Whether the interrupt is raised from idle_time() on.
  [[nodiscard]] bool interrupts() const;

 private:
  void b_transport(::tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(::tlm::tlm_generic_payload& payload);
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last);
  [[nodiscard]] std::uint32_t read(isa::NpuRegister reg, const sc_core::sc_time& now) const;

  const std::uint8_t* readable(std::uint32_t address, std::uint32_t size) override;
  std::uint8_t* writable(std::uint32_t address, std::uint32_t size) override;
  std::uint8_t* direct(::tlm::tlm_command command, std::uint32_t address, std::uint32_t size);

  npu::Device device_;
  sc_core::sc_time clock_period_;
  sc_core::sc_time idle_time_;
  ::tlm::tlm_dmi grants_[2];  ///< the latest for reading, and for writing
};

}  // namespace synapsex::tlm
