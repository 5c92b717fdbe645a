#include "sw/jobs/simulation_speed.hpp"

#include <stdexcept>

#include "models/nn/calibration.hpp"
#include "sim/bench/measure.hpp"
#include "sw/jobs/machine.hpp"

namespace synapsex::jobs {
namespace {

// Tracing is far slower, so it gets less work. Its text is made and then dropped.
constexpr std::uint64_t kCycles = 20'000'000;
constexpr std::uint64_t kTracedCycles = 200'000;
constexpr std::uint64_t kNoCap = 1 << 20;

void time_cpu(Settings settings, SimulationSpeed& speed, const Observer& observer) {
  settings.engine = speed.engine;
  settings.vcd = speed.tracing ? "/dev/null" : "";
  settings.fst = "";
  const Image program = load_program({shipped_file("asm/workout.asm")});
  Machine machine(settings, {.max_mebibytes = kNoCap});
  machine.load(program);
  const Outcome outcome = machine.run(observer, speed.tracing ? kTracedCycles : kCycles);
  if (outcome.ending == Ending::kMismatch || outcome.ending == Ending::kFault)
    outcome.require_success();
  speed.instructions =
      static_cast<double>(outcome.statistics.instructions) / outcome.statistics.sim_seconds;
  speed.cpu_cycles =
      static_cast<double>(outcome.statistics.cycles) / outcome.statistics.sim_seconds;
}

void time_npu(const Settings& settings, SimulationSpeed& speed) {
  const sim::Workload workload =
      sim::gemm_workload(speed.tracing ? "256x256x256" : "1024x1024x1024");
  sim::MeasureOptions options{
      .engine = {.kind = sim::engine_kind(speed.engine),
                 .configuration = isa::configuration(settings.configuration),
                 .memory_latency = settings.memory_latency,
                 .checked = speed.tracing},
      .layers = false};
  if (speed.tracing) {
    options.around = [](sim::Engine& engine, const std::function<void()>& run) {
      engine.start_waves({.write = [](std::string_view) {}});
      run();
      engine.stop_waves();
    };
  }
  const sim::Measurement measured =
      sim::measure(workload, nn::untrained_network(workload.graph, settings.seed), options);
  if (!measured.mismatch.empty()) throw std::runtime_error(measured.mismatch);
  speed.macs = static_cast<double>(measured.whole.counters.macs) / measured.sim_seconds;
  speed.npu_cycles = static_cast<double>(measured.whole.counters.cycles) / measured.sim_seconds;
}

}  // namespace

std::vector<SimulationSpeed> simulation_speed(const Settings& settings, const Observer& observer) {
  std::vector<SimulationSpeed> speeds{
      {"rtl"}, {"rtl", true}, {"lockstep"}, {"lockstep", true}, {"tlm"}};
  for (std::size_t i = 0; i < speeds.size(); ++i) {
    observer.progress(
        {"Timing", static_cast<double>(i) / static_cast<double>(speeds.size()), speeds[i].engine});
    time_cpu(settings, speeds[i], observer);
    if (observer.cancelled()) return {speeds.begin(), speeds.begin() + static_cast<int>(i)};
    time_npu(settings, speeds[i]);
  }
  return speeds;
}

std::vector<InferenceSpeed> inference_speed(const Settings& settings) {
  constexpr int kInferences = 200;
  const sim::MeasureOptions options{
      .engine = {sim::EngineKind::kTlm, isa::configuration(settings.configuration)},
      .layers = false,
      .around = [](sim::Engine&, const std::function<void()>& run) {
        for (int i = 0; i < kInferences; ++i) run();
      }};
  std::vector<InferenceSpeed> speeds;
  for (const sim::Workload& workload : sim::standard_workloads()) {
    if (!workload.name.starts_with("ann")) continue;
    const nn::FrozenNetwork network = nn::untrained_network(workload.graph, settings.seed);
    speeds.push_back(
        {workload.name, kInferences / sim::measure(workload, network, options).sim_seconds});
  }
  return speeds;
}

}  // namespace synapsex::jobs
