#pragma once

#include <array>
#include <cstdint>

#include "models/base/random.hpp"
#include "models/tlm/storage.hpp"
#include "sim/engine/verilated_soc.hpp"

namespace synapsex::sim {

/// The byte lanes that a request selects.
std::uint32_t selected_lanes(const WidePort& port, std::uint32_t bus_bytes);

/// The slave on the SoC's external port: a fixed latency, then a beat every cycle. With random
/// stalls it also refuses requests, delays answers, spoils the bytes that a read does not select,
/// and throttles the CPU's two ports.
class ExternalMemory {
 public:
  ExternalMemory(const EngineOptions& options, const Signals& signals, tlm::Storage& storage);

  void reset();
  void set_stalls(std::uint64_t seed) {
    random_stalls_ = seed != 0;
    seed_ = seed;
  }
  /// Sets the inputs for this cycle.
  void serve(std::uint64_t cycle) {
    if (busy_ || *signals_.external.stb != 0) work(cycle);
  }

 private:
  static constexpr std::size_t kWidestBus = 32;
  struct Answer {
    std::uint64_t cycle;
    std::array<std::uint8_t, kWidestBus> data;
  };

  void work(std::uint64_t cycle);
  bool disturb();
  void accept(std::uint64_t cycle);
  void copy_beat(void* to, const void* from) const;

  const Signals& signals_;
  tlm::Storage& storage_;
  const std::uint8_t* bytes_;
  const std::uint32_t bus_bytes_;
  const std::uint32_t latency_;
  bool random_stalls_;
  std::uint64_t seed_;

  bool busy_ = false;
  Random random_{0};
  std::uint8_t stall_threshold_ = 0;
  // A ring whose indices wrap by themselves. The SoC never has that many requests in flight.
  std::uint8_t head_ = 0;
  std::uint8_t tail_ = 0;
  std::array<Answer, 256> answers_{};
};

}  // namespace synapsex::sim
