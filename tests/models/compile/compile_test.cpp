// The float network is the reference for what the compiled one computes.
#include <cmath>
#include <cstring>

#include "models/base/error.hpp"
#include "models/compile/allocate.hpp"
#include "models/compile/lower.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/calibration.hpp"
#include "models/nn/inference.hpp"
#include "sim/engine/npu_driver.hpp"
#include "sim/regress/npu_networks.hpp"
#include "tests/support/property.hpp"

using namespace synapsex;
using compile::Head;
using nn::GraphBuilder;
using nn::Sliding;
using Bytes = std::vector<std::uint8_t>;

namespace {

constexpr nn::Finish kRelu{nn::Activation::kRelu};

Bytes random_images(const nn::Graph& graph, std::uint64_t seed, int count = 1) {
  Random random(seed);
  Bytes bytes(static_cast<std::size_t>(count) * graph.layers[0].shape.size());
  for (auto& byte : bytes) byte = random.word();
  return bytes;
}

struct Run {
  compile::Program program;
  Bytes result;

  Run(const nn::FrozenNetwork& network, const Bytes& image, Head head, nn::Sampling sampling = {},
      const isa::Configuration& configuration = isa::configuration(),
      sim::EngineKind kind = sim::EngineKind::kTlm)
      : program(compile::lower(network, configuration, isa::kNetworkArea.base, head)) {
    const auto engine = sim::make_engine({kind, configuration});
    const isa::NetworkEntry& entry = program.entry;
    engine->write(program.address, program.image);
    engine->write(entry.image, image);
    sim::call_npu(*engine, {isa::Command::kSetInput, {entry.image}});
    const sim::NpuReply reply = sim::call_npu(
        *engine,
        {isa::Command::kRun,
         {sampling.dropout ? entry.dropout_list : entry.plain_list},
         {{isa::NpuRegister::kSeed, sampling.seed}, {isa::NpuRegister::kPasses, sampling.passes}}});
    REQUIRE_MESSAGE(reply.stop.reason == sim::StopReason::kExit, reply.stop.message);
    REQUIRE(reply[isa::NpuRegister::kError] == 0);
    result = engine->read(entry.result, (head == Head::kClassifier ? 8 : 1) *
                                            network.graph.layers.back().shape.size());
  }

  [[nodiscard]] double mean(int label) const {
    std::uint32_t word = 0;
    std::memcpy(&word, &result[4 * label], 4);
    return word / 65536.0;
  }
};

/// The root mean square error of the int8 tensor, in its own steps.
double error_in_steps(const nn::FrozenNetwork& network, const Bytes& image) {
  const Run run(network, image, Head::kTensor);
  const std::vector<float> expected = nn::FloatNetwork(network).outputs(image, {.dropout = false});
  double squares = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    squares += std::pow(run.program.output.decode(run.result[i]) - expected[i], 2);
  }
  return std::sqrt(squares / static_cast<double>(expected.size())) / run.program.output.scale;
}

nn::FrozenNetwork calibrated(const nn::Graph& graph, const Bytes& images) {
  nn::FrozenNetwork network = nn::untrained_network(graph, 1);
  nn::calibrate(network, images);
  return network;
}

}  // namespace

TEST_CASE("each kind of layer is within a few steps of float") {
  const auto same = [](GraphBuilder& net, int stride) {
    return Sliding::same(net.shape(1), 3, 4, stride);
  };
  const std::vector<std::function<void(GraphBuilder&)>> layers{
      [](auto& net) { net.dense(1, 37, {nn::Activation::kLeakyRelu}); },
      [&](auto& net) { net.conv(1, 19, same(net, 2), kRelu); },
      [&](auto& net) { net.depthwise(1, same(net, 1)); },
      [&](auto& net) { net.max_pool(1, same(net, 2)); },
      [&](auto& net) { net.average_pool(1, same(net, 1), kRelu); },
      [](auto& net) { net.add(1, net.dense(0, 24), kRelu); },
      [](auto& net) { net.add_constant(1); },
      [](auto& net) { net.dense(net.layer_norm(1), 9); },
      [](auto& net) { net.attention(1, 2); },
      [](auto& net) { net.encoder(1, 3, 40); }};
  for (std::size_t kind = 0; kind < layers.size(); ++kind) {
    GraphBuilder net({5, 7, 3});
    net.conv(0, 24, Sliding::square(3, 1, 1));
    layers[kind](net);
    nn::Graph graph = net.graph();
    graph.input_zero = 120;
    graph.input_scale = 1.0F / 64;
    const Bytes image = random_images(graph, kind);
    CAPTURE(kind);
    CHECK(error_in_steps(calibrated(graph, random_images(graph, kind, 16)), image) < 2);
  }
}

TEST_CASE("random classifiers give the float probabilities, with dropout on and off") {
  double error = 0;
  int count = 0;
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const nn::Graph graph = sim::random_graph(random);
    const Bytes image = random_images(graph, seed);
    const nn::FrozenNetwork network = calibrated(graph, random_images(graph, seed, 32));
    const nn::Sampling sampling{seed % 2 == 0, 5, seed};
    const Run run(network, image, Head::kClassifier, sampling);
    const nn::Prediction expected = nn::FloatNetwork(network).predict(image, sampling).front();
    for (int label = 0; label < std::ssize(expected.mean); ++label, ++count) {
      CAPTURE(seed);
      CHECK(std::abs(run.mean(label) - expected.mean[label]) < 0.06);
      error += std::abs(run.mean(label) - expected.mean[label]);
    }
  }
  CHECK(error / count < 0.004);
}

TEST_CASE("a dead channel, a constant input and one huge weight leave the rest accurate") {
  GraphBuilder net({1, 8, 40});
  net.dense(0, 30, kRelu);
  nn::FrozenNetwork network = nn::untrained_network(net.graph(), 1);
  Bytes image = random_images(net.graph(), 1);
  nn::FrozenLayer& layer = network.layers[1];
  SUBCASE("weights of zero, with and without a bias") {
    std::fill_n(layer.weights.begin(), 80, 0);
    layer.bias[0] = 0;
    layer.bias[1] = 0.5F;
  }
  SUBCASE("every weight zero") {
    std::ranges::fill(layer.weights, 0);
    std::ranges::fill(layer.bias, 0);
  }
  SUBCASE("a constant input") { std::ranges::fill(image, 200); }
  SUBCASE("a huge weight") { layer.weights[0] = -1e6F; }
  nn::calibrate(network, image);
  CHECK(error_in_steps(network, image) < 1);
}

TEST_CASE("bands and batches of passes give the bytes that a roomy scratchpad gives") {
  GraphBuilder net({90, 70, 3}, 0.3F);
  const int stem = net.conv(0, 24, Sliding::square(3, 1, 1), kRelu);
  const int sum = net.add(stem, net.depthwise(stem, Sliding::square(3, 1, 1)), kRelu);
  const int pooled = net.max_pool(sum, Sliding::same(net.shape(sum), 3, 3, 2), {.dropout = true});
  net.dense(net.global_average_pool(net.dense(pooled, 8, {nn::Activation::kCombinedStep, true})),
            4);
  const nn::FrozenNetwork network = nn::untrained_network(net.graph(), 1);
  const Bytes image = random_images(net.graph(), 1);
  const Run roomy(network, image, Head::kClassifier, {.passes = 3}, isa::configuration("large"));
  const auto spills = [](const Run& run) {
    return std::ranges::count(run.program.steps, compile::Role::kSpill, &compile::Step::role);
  };
  CHECK(spills(roomy) == 0);
  const Run tight(network, image, Head::kClassifier, {.passes = 3}, isa::configuration("small"),
                  sim::EngineKind::kLockstep);
  CHECK(spills(tight) > 0);
  CHECK(tight.result == roomy.result);
}

TEST_CASE("what cannot run is refused with its cause") {
  const auto refusal = [](const GraphBuilder& net) -> std::string {
    try {
      compile::check_fits(net.graph(), isa::configuration("small"));
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  };
  GraphBuilder classes({1, 1, 4});
  classes.dense(0, 1025);
  CHECK(refusal(classes).find("1025 classes") != std::string::npos);
  GraphBuilder large({1, 2000, 1}, 0.2F);
  large.dense(large.global_average_pool(large.dense(large.dense(0, 64, {.dropout = true}), 64)), 2);
  CHECK(refusal(large).find("scratchpad") != std::string::npos);
}

TEST_CASE("buffers that live at the same time never share a byte") {
  testing::check_property([](std::uint64_t seed) {
    Random random(seed);
    std::vector<compile::Lifetime> lives;
    for (int i = 0; i < 12; ++i) {
      const int first = random.between(0, 9);
      lives.push_back({1 + random.below(50), first, first + random.between(0, 4)});
    }
    const auto [addresses, bytes] = compile::allocate(lives);
    for (int step = 0; step < 14; ++step) {
      std::vector<int> owners(bytes);
      for (std::size_t i = 0; i < lives.size(); ++i) {
        if (step < lives[i].first_step || step > lives[i].last_step) continue;
        for (std::uint64_t byte = 0; byte < lives[i].bytes; ++byte)
          RC_ASSERT(++owners.at(addresses[i] + byte) == 1);
      }
    }
  });
}
