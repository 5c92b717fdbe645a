// Runs a workload on an engine and reads the NPU's counters.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "models/nn/frozen.hpp"
#include "sim/bench/roofline.hpp"
#include "sim/engine/engine.hpp"

namespace synapsex::sim {

struct Counters {
  std::uint64_t cycles = 0;
  std::uint64_t macs = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t stall_weights = 0;
  std::uint64_t stall_dma = 0;
  std::uint64_t stall_control = 0;
  std::uint64_t stall_pipeline = 0;
  std::uint64_t ensemble = 0;

  void fields(auto& archive) {
    archive(cycles, macs, bytes_read, bytes_written, stall_weights, stall_dma, stall_control,
            stall_pipeline, ensemble);
  }
};

struct Figures {
  std::string name;
  Demand demand;
  std::uint64_t roofline_cycles = 0;
  Counters counters;

  [[nodiscard]] double roofline_share() const {
    return static_cast<double>(roofline_cycles) / static_cast<double>(counters.cycles);
  }
  void fields(auto& archive) { archive(name, demand, roofline_cycles, counters); }
};

struct Measurement {
  Figures whole;
  std::vector<Figures> layers;  ///< each run alone, so each includes a command's own cycles
  std::uint64_t estimated_cycles = 0;
  double sim_seconds = 0;
  std::string mismatch;  ///< how the result differs from the model's; empty if it does not

  void fields(auto& archive) { archive(whole, layers, estimated_cycles, sim_seconds, mismatch); }
};

struct MeasureOptions {
  EngineOptions engine;
  std::uint32_t passes = 10;
  bool layers = true;
  /// Given the engine and a function that runs the whole workload once, which it must call.
  std::function<void(Engine&, const std::function<void()>&)> around =
      [](Engine&, const std::function<void()>& run) { run(); };
};

/// `network` has the workload's graph. The input is random.
Measurement measure(const Workload& workload, const nn::FrozenNetwork& network,
                    const MeasureOptions& options);

}  // namespace synapsex::sim
