#include "sim/engine/external_memory.hpp"

#include <bit>
#include <cstring>

namespace synapsex::sim {

/// Of 256 cycles, how many stall.
constexpr std::array<std::uint8_t, 4> kThresholds{0, 16, 64, 160};

std::uint32_t selected_lanes(const WidePort& port, std::uint32_t bus_bytes) {
  if (bus_bytes == 8) return *static_cast<const std::uint8_t*>(port.sel);
  if (bus_bytes == 16) return *static_cast<const std::uint16_t*>(port.sel);
  return *static_cast<const std::uint32_t*>(port.sel);
}

ExternalMemory::ExternalMemory(const EngineOptions& options, const Signals& signals,
                               tlm::Storage& storage)
    : signals_(signals),
      storage_(storage),
      bytes_(storage.readable(isa::kExternal.base, isa::kExternal.size)),
      bus_bytes_(options.configuration.bus_bytes),
      latency_(options.memory_latency),
      random_stalls_(options.random_stalls),
      seed_(options.seed) {}

void ExternalMemory::reset() {
  head_ = tail_ = 0;
  busy_ = random_stalls_;
  random_ = Random(seed_);
  stall_threshold_ = random_.pick(kThresholds);
  *signals_.external_ack = *signals_.external_stall = *signals_.throttle = 0;
}

void ExternalMemory::work(std::uint64_t cycle) {
  const bool may_answer = !random_stalls_ || disturb();
  if (*signals_.external.stb != 0 && *signals_.external.stall == 0) accept(cycle);
  const bool answers = may_answer && head_ != tail_ && answers_[head_].cycle <= cycle;
  *signals_.external_ack = answers ? 1 : 0;
  if (answers) copy_beat(signals_.external_read_data, answers_[head_++].data.data());
  busy_ = answers || head_ != tail_ || random_stalls_;
}

/// Calm and stormy spells alternate, since some faults show only at full speed.
bool ExternalMemory::disturb() {
  const auto dice = std::bit_cast<std::array<std::uint8_t, 8>>(random_.bits());
  if (dice[0] == 0) stall_threshold_ = kThresholds[dice[1] % kThresholds.size()];
  const auto stalls = [&](int die) { return dice[die] < stall_threshold_ ? 1 : 0; };
  *signals_.external_stall = stalls(2);
  *signals_.throttle = stalls(3) | stalls(4) << 1;
  return stalls(5) == 0;
}

void ExternalMemory::accept(std::uint64_t cycle) {
  const std::uint32_t address = isa::kExternal.base | *signals_.external.adr % isa::kExternal.size;
  Answer& answer = answers_[tail_++];
  // The SoC registers the answer, which makes up the last cycle of the latency.
  answer.cycle = cycle + latency_ - 1;
  if (*signals_.external.we == 0) {
    copy_beat(answer.data.data(), bytes_ + (address - isa::kExternal.base));
    // A master may rely only on the bytes that it selects.
    for (std::uint32_t lane = 0; random_stalls_ && lane < bus_bytes_; ++lane) {
      if ((selected_lanes(signals_.external, bus_bytes_) >> lane & 1) == 0)
        answer.data[lane] ^= 0xFF;
    }
    return;
  }
  std::uint8_t* to = storage_.writable(address, bus_bytes_);
  const auto* from = static_cast<const std::uint8_t*>(signals_.external_write_data);
  std::uint32_t lanes = selected_lanes(signals_.external, bus_bytes_);
  if (std::popcount(lanes) == static_cast<int>(bus_bytes_)) return copy_beat(to, from);
  for (; lanes != 0; lanes &= lanes - 1)
    to[std::countr_zero(lanes)] = from[std::countr_zero(lanes)];
}

void ExternalMemory::copy_beat(void* to, const void* from) const {
  // Constant sizes become single moves.
  if (bus_bytes_ == 16) {
    std::memcpy(to, from, 16);
  } else if (bus_bytes_ == 8) {
    std::memcpy(to, from, 8);
  } else {
    std::memcpy(to, from, kWidestBus);
  }
}

}  // namespace synapsex::sim
