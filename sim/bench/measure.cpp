#include "sim/bench/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "models/base/bytes.hpp"
#include "models/base/random.hpp"
#include "models/compile/lower.hpp"
#include "sim/engine/npu_driver.hpp"

namespace synapsex::sim {
namespace {

using isa::Command;
using isa::NpuRegister;
using isa::Operation;

/// Past the networks, in the half of external memory that is the user's.
constexpr std::uint32_t kLayerList = isa::kNetworkArea.base + isa::kNetworkArea.size;

std::string layer_name(const nn::Graph& graph, int index) {
  constexpr std::array kKinds{"input",      "dense",        "conv",   "depthwise",
                              "max pool",   "average pool", "add",    "add constant",
                              "layer norm", "attention",    "reshape"};
  const nn::Layer& layer = graph.layers[index];
  return fmt::format("{} {} {}x{}x{}", index, kKinds.at(static_cast<std::size_t>(layer.kind)),
                     layer.shape.height, layer.shape.width, layer.shape.channels);
}

/// One layer's descriptors, inside the loop if it is in the loop.
std::vector<isa::Descriptor> layer_list(const std::vector<compile::Step>& steps, int layer) {
  const bool loops = std::ranges::any_of(steps, [&](const compile::Step& step) {
    return step.layer == layer && step.descriptor.has(isa::flag::kPerPass);
  });
  std::vector<isa::Descriptor> list;
  for (const auto& [d, role, owner] : steps) {
    const bool bounds_loop = d.operation == Operation::kLoop || d.operation == Operation::kRepeat;
    if (owner == layer || d.operation == Operation::kEnd || (bounds_loop && loops))
      list.push_back(d);
  }
  return list;
}

/// An engine that holds the program and its input.
class Bench {
 public:
  Bench(const EngineOptions& options, const compile::Program& program,
        std::span<const std::uint8_t> input, std::uint32_t passes)
      : engine_(make_engine(options)), program_(program) {
    engine_->write(program.address, program.image);
    engine_->write(program.entry.image, input);
    engine_->write(isa::kNetworkTable, bytes_of(std::array{program.entry}));
    call({Command::kSetInput,
          {program.entry.image},
          {{NpuRegister::kSeed, options.seed}, {NpuRegister::kPasses, passes}}});
  }

  Engine& engine() { return *engine_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }

  Counters run_whole() {
    return program_.entry.classes != 0 ? call({Command::kInfer, {0, 1}})
                                       : call({Command::kRun, {program_.entry.dropout_list}});
  }

  Counters run_layer(int layer) {
    engine_->write(kLayerList, bytes_of(layer_list(program_.steps, layer)));
    return call({Command::kRun, {kLayerList}});
  }

 private:
  Counters call(const NpuCall& command) {
    const NpuReply reply = call_npu(*engine_, command);
    if (const auto error = static_cast<isa::NpuError>(reply[NpuRegister::kError]);
        failure_.empty()) {
      if (error != isa::NpuError::kNone) failure_ = isa::describe(error);
      if (reply.stop.reason != StopReason::kExit)
        failure_ = "the run stopped: " + reply.stop.message;
    }
    return {reply[NpuRegister::kCycles],
            std::uint64_t{reply[NpuRegister::kMacsHigh]} << 32 | reply[NpuRegister::kMacsLow],
            reply[NpuRegister::kBytesRead],
            reply[NpuRegister::kBytesWritten],
            reply[NpuRegister::kStallWeights],
            reply[NpuRegister::kStallDma],
            reply[NpuRegister::kStallControl],
            reply[NpuRegister::kStallPipeline],
            reply[NpuRegister::kEnsembleCycles]};
  }

  std::unique_ptr<Engine> engine_;
  const compile::Program& program_;
  std::string failure_;
};

/// Compares everything that the program may write: spilled tensors and the result.
std::string first_difference(Engine& engine, Engine& model, const compile::Program& program) {
  const auto actual = engine.read(program.address, program.image.size());
  const auto expected = model.read(program.address, program.image.size());
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end()) return "";
  return fmt::format("the byte at {:#x} is {:#04x}, and the model's is {:#04x}",
                     program.address + (got - actual.begin()), *got, *wanted);
}

}  // namespace

Measurement measure(const Workload& workload, const nn::FrozenNetwork& network,
                    const MeasureOptions& options) {
  const isa::Configuration& configuration = options.engine.configuration;
  const compile::Program program =
      compile::lower(network, configuration, isa::kNetworkArea.base, workload.head);
  std::vector<std::uint8_t> input(workload.graph.layers.front().shape.size());
  std::ranges::generate(input,
                        [random = Random(options.engine.seed)]() mutable { return random.word(); });
  const auto figures = [&](std::string name, Demand demand, Counters counters) {
    return Figures{std::move(name), demand, demand.roofline_cycles(configuration), counters};
  };

  Measurement result;
  Bench bench(options.engine, program, input, options.passes);
  options.around(bench.engine(), [&] {
    result.whole = figures(workload.name, demand_of(workload, options.passes), bench.run_whole());
  });
  result.sim_seconds = bench.engine().statistics().sim_seconds;

  Bench model({EngineKind::kTlm, configuration, options.engine.memory_latency, false, false, false,
               options.engine.seed},
              program, input, options.passes);
  result.estimated_cycles = model.run_whole().cycles;
  result.mismatch = first_difference(bench.engine(), model.engine(), program);

  std::set<int> layers;
  for (const compile::Step& step : program.steps) layers.insert(step.layer);
  layers.erase(0);
  for (const int layer : options.layers ? layers : std::set<int>()) {
    result.layers.push_back(
        figures(layer_name(workload.graph, layer), demand_of(workload, layer, options.passes),
                layers.size() == 1 ? result.whole.counters : bench.run_layer(layer)));
  }
  if (!bench.failure().empty()) result.mismatch = bench.failure();
  return result;
}

}  // namespace synapsex::sim
