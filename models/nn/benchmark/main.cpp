// Throughput of float training and Monte Carlo inference. Prints one line of JSON.
#include <CLI/CLI.hpp>
#include <ctime>

#include "models/base/error.hpp"
#include "models/base/random.hpp"
#include "models/base/stopwatch.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/calibration.hpp"
#include "models/nn/inference.hpp"
#include "models/nn/learner.hpp"
#include "models/nn/loss.hpp"
#include "models/nn/specification.hpp"

namespace {

using namespace synapsex;

constexpr int kClasses = 10;
constexpr int kWarmUpSteps = 5;
/// Steps draw their batch from this many random images, so that none is learned by heart.
constexpr int kImages = 4096;

struct Options {
  std::string net;
  std::string job;
  int batch = 1;
  int threads = 1;
  double seconds = 2;
};

nn::Graph graph_of(const std::string& net) {
  if (net != "conv") return nn::build_graph(nn::standard_network(net, kClasses));
  using enum isa::LayerKeyword;
  return nn::build_graph(
      {.layers = {{32, kConv}, {32, kConv}, {2, kPool}, {64, kConv}, {64, kConv}, {2, kPool}},
       .classes = kClasses});
}

template <typename Step>
void measure(const Options& options, const nn::Graph& graph, const Step& step) {
  for (int warm = 0; warm < kWarmUpSteps; ++warm) step();
  const Stopwatch stopwatch;
  const std::clock_t cpu_start = std::clock();
  double wall = 0;
  int steps = 0;
  for (; steps == 0 || wall < options.seconds; ++steps) {
    step();
    wall = stopwatch.seconds();
  }
  const double cpu = double(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const double samples = double(steps) * options.batch;
  fmt::print(
      R"({{"net": "{}", "job": "{}", "batch": {}, "threads": {}, "seconds": {}, "macs": {}, )"
      R"("samples_per_second": {:.1f}, "samples_per_cpu_second": {:.1f}, )"
      R"("milliseconds_per_step": {:.3f}}})"
      "\n",
      options.net, options.job, options.batch, options.threads, options.seconds,
      nn::mac_count(graph), samples / wall, samples / cpu, 1000 * wall / steps);
}

void run(const Options& options) {
  const nn::Graph graph = graph_of(options.net);
  const std::size_t size = graph.layers[0].shape.size();
  Random random(1);
  std::vector<std::uint8_t> pixels((kImages + options.batch) * size);
  for (std::uint8_t& pixel : pixels) pixel = random.below(256);
  const auto draw = [&] {
    return std::span(pixels).subspan(random.below(kImages * size), options.batch * size);
  };

  if (options.job == "infer") {
    nn::FloatNetwork network(nn::untrained_network(graph, 1), options.threads);
    return measure(options, graph, [&] { network.predict(draw()); });
  }
  const nn::Hyperparameters hyper;
  nn::Learner learner(graph, nn::initial_parameters(graph, 1), options.batch, options.threads);
  std::vector<float> gradient(options.batch * kClasses);
  measure(options, graph, [&] {
    const std::span<const float> logits = learner.forward(draw(), random.word());
    for (std::size_t first = 0; first < logits.size(); first += kClasses) {
      nn::cross_entropy(logits.subspan(first, kClasses), random.below(kClasses),
                        std::span(gradient).subspan(first, kClasses));
    }
    learner.backward(gradient, hyper.learning_rate, hyper.weight_decay);
  });
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  CLI::App app("Throughput of float training and inference");
  app.add_option("--net", options.net)
      ->required()
      ->check(CLI::IsMember({"ann0", "ann1", "ann2", "wide", "conv"}));
  app.add_option("--job", options.job)->required()->check(CLI::IsMember({"train", "infer"}));
  app.add_option("--batch", options.batch)->check(CLI::Range(1, 1024));
  app.add_option("--threads", options.threads)->check(CLI::Range(1, 1024));
  app.add_option("--seconds", options.seconds);
  CLI11_PARSE(app, argc, argv);
  run(options);
}
