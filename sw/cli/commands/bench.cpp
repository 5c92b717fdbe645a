#include "sw/jobs/bench.hpp"

#include <algorithm>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "sw/cli/command.hpp"
#include "sw/jobs/bench_report.hpp"
#include "sw/jobs/simulation_speed.hpp"

namespace synapsex::cli {
namespace {

class Bench final : public Command {
 public:
  Description describe() override {
    return {"bench",
            "Measure the accelerator's throughput against its roofline",
            "synapsex bench --only resnet8 --gemm 256x256x256 --layers",
            kEngine | kHardware | kSeed | kJobs | kWaves | kRestart,
            {{"--only", &request_.only, "A standard workload, such as ann1 or kws", "NAME"},
             {"--gemm", &request_.gemms, "An int8 matrix product", "MxKxN"},
             {"--shapes", &request_.shapes, "Your own layers, one a line", "FILE"},
             {"--network", &request_.networks, "A trained or imported weight file", "FILE"},
             {.name = "--random",
              .value = &request_.random_gemms,
              .help = "So many GEMMs with random sides from 16 to 1,024",
              .most = 10'000},
             {.name = "--passes",
              .value = &request_.passes,
              .help = "Monte Carlo passes",
              .least = 1,
              .most = isa::kMaxPasses},
             {"--layers", &layers_, "Print each layer too, as is done for a single workload"},
             {"--sweep", &sweep_, "Vary the array, bus, scratchpad and memory latency"},
             {"--simulation", &simulation_, "Time the engines instead, with tracing off and on"},
             {"--csv", &csv_, "Write the results as CSV", "FILE"},
             {"--plot", &plot_, "Draw the roofline as SVG", "FILE"}}};
  }

  int run(Terminal& terminal) override {
    if (simulation_ && (sweep_ || !csv_.empty()))
      throw InputError("--simulation goes with neither --sweep nor --csv");
    if ((simulation_ || sweep_) && !plot_.empty())
      throw InputError("--plot goes with neither --sweep nor --simulation");
    for (const auto& output : {csv_, plot_, settings.vcd, settings.fst}) {
      jobs::refuse_to_replace(output, {request_.shapes});
      for (const auto& network : request_.networks) jobs::refuse_to_replace(output, {network});
    }
    if (simulation_) {
      time_engines(terminal);
    } else if (sweep_) {
      sweep(terminal);
    } else {
      measure(terminal);
    }
    return Terminal::interrupted() ? kInterrupted : failed_ ? kFailed : kSuccess;
  }

 private:
  void check(Terminal& terminal, const std::string& name, const std::string& mismatch) {
    if (mismatch.empty()) return;
    terminal.error(fmt::format("{}: {}", name, mismatch));
    failed_ = true;
  }

  static void print(Terminal& terminal, const std::string& name, const sim::Figures& figures) {
    const sim::Counters& c = figures.counters;
    terminal.print("{:<28} {:>9} {:>11} {:>9} {:>7.1f}% {:>8} {:>6} {:>7} {:>6} {:>8}",
                   printable(name), c.cycles, figures.demand.macs, figures.demand.bytes,
                   100 * figures.roofline_share(), c.stall_weights, c.stall_dma, c.stall_control,
                   c.stall_pipeline, c.ensemble);
  }

  void measure(Terminal& terminal) {
    const auto results = jobs::bench(settings, request_, terminal.observer());
    terminal.print("{} configuration, {}-cycle memory, {} passes; {}\n\n", settings.configuration,
                   settings.memory_latency, request_.passes,
                   settings.engine == "tlm" ? "cycles are estimates" : "cycles counted by the RTL");
    terminal.print("{:<28} {:>9} {:>11} {:>9} {:>8} {:>8} {:>6} {:>7} {:>6} {:>8} {:>8}\n",
                   "workload", "cycles", "MACs", "bytes", "roofline", "weights", "DMA", "control",
                   "drain", "ensemble", "estimate");
    std::vector<double> shares;
    for (const sim::Measurement& result : results) {
      print(terminal, result.whole.name, result.whole);
      terminal.print(" {:>+7.1f}%\n", 100 * (static_cast<double>(result.estimated_cycles) /
                                                 static_cast<double>(result.whole.counters.cycles) -
                                             1));
      for (const sim::Figures& layer : result.layers) {
        if (result.layers.size() == 1 || (!layers_ && results.size() > 1)) break;
        print(terminal, "  " + layer.name, layer);
        terminal.print("\n");
      }
      shares.push_back(result.whole.roofline_share());
      check(terminal, result.whole.name, result.mismatch);
    }
    terminal.print(
        "\nThe columns from weights to ensemble are cycles in which the datapath stood still.\n");
    if (shares.size() > 2) {
      std::ranges::sort(shares);
      terminal.print("Median share of the roofline: {:.1f}%\n",
                     50 * (shares[shares.size() / 2] + shares[(shares.size() - 1) / 2]));
    }
    if (!csv_.empty()) write_file(csv_, jobs::to_csv(results));
    if (!plot_.empty()) write_file(plot_, jobs::draw_roofline(results, settings));
    terminal.result({{"engine", settings.engine},
                     {"config", settings.configuration},
                     {"mem_latency", settings.memory_latency},
                     {"passes", request_.passes},
                     {"workloads", jobs::to_json(results)}});
  }

  void sweep(Terminal& terminal) {
    const auto rows = jobs::sweep(settings, request_, terminal.observer());
    for (const jobs::SweepRow& row : rows) {
      const isa::Configuration& hardware = row.point.configuration;
      if (row.point.varied == "baseline") {
        terminal.print("{}{:<24} {:>5} {:>4} {:>5} {:>7} {:>10} {:>8} {:>8}  limited by\n",
                       &row == &rows.front() ? "" : "\n", printable(row.workload), "array", "bus",
                       "KiB", "latency", "cycles", "from", "speed-up");
      }
      terminal.print("  {:<22} {:>5} {:>4} {:>5} {:>7} {:>10} {:>8} {:>8}  {}\n",
                     row.point.varied == "named" ? hardware.name : row.point.varied,
                     hardware.array_size, 8 * hardware.bus_bytes, hardware.scratchpad_bytes / 1024,
                     row.point.memory_latency,
                     row.cycles ? std::to_string(*row.cycles) : "too large",
                     row.estimated ? "estimate" : "RTL",
                     row.speedup != 0 ? fmt::format("{:.2f}", row.speedup) : "", row.limited_by);
      check(terminal, row.workload, row.mismatch);
    }
    if (!csv_.empty()) write_file(csv_, jobs::to_csv(rows));
    terminal.result({{"sweep", jobs::to_json(rows)}});
  }

  void time_engines(Terminal& terminal) {
    const auto speeds = jobs::simulation_speed(settings, terminal.observer());
    terminal.print("Millions a second\n{:<9} {:<8} {:>12} {:>11} {:>9} {:>11}\n", "engine",
                   "tracing", "instructions", "CPU cycles", "MACs", "NPU cycles");
    report::Json::Array rows;
    for (const jobs::SimulationSpeed& speed : speeds) {
      terminal.print("{:<9} {:<8} {:>12.2f} {:>11.2f} {:>9.0f} {:>11.2f}\n", speed.engine,
                     speed.tracing ? "on" : "off", speed.instructions / 1e6, speed.cpu_cycles / 1e6,
                     speed.macs / 1e6, speed.npu_cycles / 1e6);
      rows.push_back({{"engine", speed.engine},
                      {"tracing", speed.tracing},
                      {"instructions_per_second", speed.instructions},
                      {"cpu_cycles_per_second", speed.cpu_cycles},
                      {"macs_per_second", speed.macs},
                      {"npu_cycles_per_second", speed.npu_cycles}});
    }
    report::Json::Array inferences;
    terminal.print("\nInferences a second on the tlm engine, with 10 passes\n");
    for (const auto& [network, per_second] : jobs::inference_speed(settings)) {
      terminal.print("{:<9} {:>8.0f}\n", network, per_second);
      inferences.push_back({{"network", network}, {"per_second", per_second}});
    }
    terminal.result({{"simulation", rows}, {"tlm_inferences", inferences}});
  }

  jobs::BenchRequest request_;
  bool layers_ = false;
  bool sweep_ = false;
  bool simulation_ = false;
  bool failed_ = false;
  std::filesystem::path csv_;
  std::filesystem::path plot_;
};

}  // namespace

std::unique_ptr<Command> bench_command() { return std::make_unique<Bench>(); }

}  // namespace synapsex::cli
