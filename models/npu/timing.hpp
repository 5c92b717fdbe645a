// An estimate of the NPU's cycles from its descriptors alone, for any configuration.
#pragma once

#include <cstdint>
#include <span>

#include "models/npu/shape.hpp"

namespace synapsex::npu {

/// Follows the sequencer, the datapath and the DMA from one descriptor to the next.
class Timeline {
 public:
  Timeline(const isa::Configuration& configuration, std::uint32_t memory_latency);

  /// The sequencer reads a record, or writes a word, and waits for the answer.
  void access(std::uint32_t bytes);
  /// `fetched` is false for a descriptor that the NPU makes up itself.
  void dispatch(const isa::Descriptor& d, Batch batch, bool fetched = true);

  [[nodiscard]] std::uint64_t cycles() const;
  [[nodiscard]] std::uint64_t macs() const { return macs_; }
  [[nodiscard]] std::uint64_t bytes_read() const { return beats_read_ * configuration_.bus_bytes; }
  [[nodiscard]] std::uint64_t bytes_written() const {
    return beats_written_ * configuration_.bus_bytes;
  }

 private:
  /// When the DMA's remaining beats will have moved, given what the datapath leaves it.
  [[nodiscard]] double dma_end() const;
  void advance_to(double time);
  void start_datapath(const isa::Descriptor& d, Batch batch);
  void start_dma(const isa::Descriptor& d, Batch batch);

  isa::Configuration configuration_;
  double latency_;
  double peak_rate_;  ///< beats a cycle, which the limit on outstanding requests can lower
  double now_;
  double datapath_end_ = 0;
  double spare_rate_ = 1;  ///< what the running computation leaves the DMA
  double dma_beats_ = 0;   ///< still to move at now_
  double dma_idle_ = 0;    ///< when its last answer came, if dma_beats_ is 0
  std::uint64_t macs_ = 0;
  std::uint64_t beats_read_ = 0;
  std::uint64_t beats_written_ = 0;
};

/// The cycles of RUN on this list, which ends with End.
std::uint64_t estimate_cycles(std::span<const isa::Descriptor> list, std::uint32_t passes,
                              const isa::Configuration& configuration,
                              std::uint32_t memory_latency);

}  // namespace synapsex::npu
