#pragma once

#include <string>
#include <vector>

#include "sw/jobs/job.hpp"

namespace synapsex::jobs {

/// All for one second of the host's time.
struct SimulationSpeed {
  std::string engine;
  bool tracing = false;
  double instructions = 0;  ///< running asm/workout.asm
  double cpu_cycles = 0;
  double macs = 0;  ///< running a GEMM
  double npu_cycles = 0;
};

/// Each engine in turn, with tracing off and then, where there is RTL to trace, on.
std::vector<SimulationSpeed> simulation_speed(const Settings& settings, const Observer& observer);

struct InferenceSpeed {
  std::string network;
  double per_second = 0;  ///< with 10 passes, one image at a time
};

/// The default ensemble's networks on the tlm engine.
std::vector<InferenceSpeed> inference_speed(const Settings& settings);

}  // namespace synapsex::jobs
