#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "models/base/error.hpp"
#include "models/base/random.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/calibration.hpp"
#include "models/nn/inference.hpp"
#include "models/nn/loss.hpp"
#include "models/nn/specification.hpp"
#include "models/nn/team.hpp"
#include "reference.hpp"
#include "tests/support/property.hpp"

using namespace synapsex;
using namespace synapsex::nn;
using doctest::Approx;
using testing::reference_outputs;

namespace {

constexpr std::array kFields{&LayerParameters::weights, &LayerParameters::bias,
                             &LayerParameters::gain, &LayerParameters::offset};

std::vector<std::uint8_t> random_images(const Graph& graph, int count, Random& random) {
  std::vector<std::uint8_t> images(count * graph.layers[0].shape.size());
  for (std::uint8_t& byte : images) byte = random.below(256);
  return images;
}

/// No gain is one and no bias is zero, so that a forgotten term shows.
Parameters random_parameters(const Graph& graph, Random& random) {
  Parameters parameters = initial_parameters(graph, random.bits());
  for (LayerParameters& layer : parameters) {
    for (const auto field : kFields) {
      for (float& value : layer.*field) {
        value = value == 0 ? random.uniform(-0.3F, 0.3F) : value * random.uniform(0.6F, 1.4F);
      }
    }
  }
  return parameters;
}

double largest_error(std::span<const float> actual, std::span<const double> expected) {
  REQUIRE(actual.size() == expected.size());
  double largest = 0;
  for (std::size_t at = 0; at < actual.size(); ++at) {
    REQUIRE(std::isfinite(actual[at]));
    largest = std::max(largest, std::abs(actual[at] - expected[at]) / (1 + std::abs(expected[at])));
  }
  return largest;
}

/// Compares the outputs with the reference's, and the gradients of a random weighted sum of them
/// with the reference's finite differences: at both ends of each tensor, and at a random place.
void check_layers(Graph graph, int batch, std::uint64_t seed = 1) {
  graph.input_zero = 120;
  graph.input_scale = 1.0F / 70;
  Random random(seed);
  Parameters parameters = random_parameters(graph, random);
  const auto images = random_images(graph, batch, random);
  std::vector<float> slopes(batch * graph.layers.back().shape.size());
  for (float& slope : slopes) slope = random.uniform(-1, 1);

  Learner learner(graph, parameters, batch, 2);
  CHECK(largest_error(learner.forward(images, 7), reference_outputs(graph, parameters, images, 7)) <
        1e-4);
  learner.backward(slopes, 0, 0);
  const Parameters gradients = learner.mean_gradients();

  const auto loss = [&] {
    const std::vector<double> outputs = reference_outputs(graph, parameters, images, 7);
    return std::inner_product(outputs.begin(), outputs.end(), slopes.begin(), 0.0);
  };
  const double before = loss();
  for (std::size_t layer = 0; layer < parameters.size(); ++layer) {
    for (const auto field : kFields) {
      std::vector<float>& values = parameters[layer].*field;
      if (values.empty()) continue;
      for (const std::size_t at : {0UL, values.size() - 1, 0UL + random.below(values.size())}) {
        const float old = values[at];
        values[at] += 2e-7F;
        const double expected = (loss() - before) / (double{values[at]} - old);
        values[at] = old;
        INFO("seed ", seed, ", layer ", layer, ", value ", at, " of ", values.size());
        CHECK((gradients[layer].*field)[at] == Approx(expected).epsilon(2e-3));
      }
    }
  }
}

/// A dense layer comes first, so that the layers under test must pass a gradient back.
GraphBuilder fed(Shape shape) {
  GraphBuilder builder({shape.height, shape.width, 2}, 0.25F);
  builder.dense(0, shape.channels);
  return builder;
}

Graph every_kind() {
  GraphBuilder net({6, 6, 3}, 0.25F);
  const int stem = net.conv(0, 8, Sliding::square(3, 1, 1), {Activation::kRelu, false, true});
  net.depthwise(stem, Sliding::square(3, 1, 1), {Activation::kLeakyRelu, true});
  net.max_pool(net.add(net.last(), stem), Sliding::square(2, 2));
  net.encoder(net.add_constant(net.last()), 2, 20);
  net.average_pool(net.last(), Sliding::square(2), {Activation::kCombinedStep, true});
  net.dense(net.flatten(net.last()), 5);
  return net.graph();
}

}  // namespace

TEST_CASE("dense layers have the right gradients for each activation, with and without dropout") {
  for (const Activation activation :
       {Activation::kNone, Activation::kRelu, Activation::kLeakyRelu, Activation::kCombinedStep}) {
    for (const bool dropout : {false, true}) {
      GraphBuilder net = fed({1, 1, 9});
      net.dense(net.dense(1, 35, {activation, dropout}), 3);
      check_layers(net.graph(), 19);
    }
  }
}

TEST_CASE("a dense layer is right across blocks of inputs, of outputs and of samples") {
  GraphBuilder net = fed({1, 1, 203});
  net.dense(1, 211);
  check_layers(net.graph(), 3);
  GraphBuilder tall = fed({1, 1, 5});
  tall.dense(1, 17);
  check_layers(tall.graph(), 231);
}

TEST_CASE("windows of any size, stride and padding have the right gradients") {
  testing::check_property(
      [](std::uint64_t seed, std::uint64_t more) {
        Random random(seed, more);
        const auto pick = [&](int low, int high) { return random.between(low, high); };
        GraphBuilder net = fed({pick(4, 6), pick(4, 6), pick(1, 10)});
        Window window{pick(1, 4), pick(1, 4), pick(1, 3), pick(1, 3)};
        window.pad_top = pick(0, window.height - 1);
        window.pad_left = pick(0, window.width - 1);
        const Sliding sliding{window, pick(0, window.height - 1), pick(0, window.width - 1)};
        const Finish finish{.batch_norm = random.chance(0.5F)};
        const std::array outputs{net.conv(1, pick(1, 19), sliding, finish),
                                 net.depthwise(1, sliding, finish), net.max_pool(1, sliding),
                                 net.average_pool(1, sliding)};
        int total = net.dense(outputs[0], net.shape(1).channels);
        for (const int output : std::span(outputs).subspan(1)) total = net.add(total, output);
        check_layers(net.graph(), random.pick(std::array{3, 3, 18}), random.bits());
      },
      25);
}

TEST_CASE("a transformer layer has the right gradients") {
  GraphBuilder net = fed({5, 1, 6});
  net.encoder(net.add_constant(1), 4, 11);
  CHECK(std::ranges::count(net.graph().layers, 3, &Layer::heads) == 1);
  check_layers(net.graph(), 17);
}

TEST_CASE("a layer that is read twice, or by nothing, has the right gradients") {
  GraphBuilder net = fed({3, 1, 6});
  net.dense(1, 4);
  const int attended = net.add(net.attention(1, 1), net.attention(1, 2));
  net.add(net.add(attended, attended), net.dense(net.reshape(1, {3, 1, 6}), 2));
  check_layers(net.graph(), 2);
}

TEST_CASE("a network of every kind of layer has the right gradients") {
  check_layers(every_kind(), 5);
}

TEST_CASE("cross-entropy agrees with a hand calculation, and survives huge logits") {
  std::array<float, 3> gradient{};
  const std::array logits{0.0F, std::log(2.0F), std::log(5.0F)};
  CHECK(cross_entropy(logits, 1, gradient) == Approx(std::log(4.0)));
  CHECK(gradient[0] == Approx(0.125));
  CHECK(gradient[1] == Approx(-0.75));
  CHECK(gradient[2] == Approx(0.625));
  CHECK(cross_entropy(std::array{1e4F, 0.0F, -1e4F}, 2, gradient) == Approx(2e4));
}

TEST_CASE("two Adam steps with weight decay agree with a hand calculation") {
  GraphBuilder net({1, 1, 1});
  net.dense(0, 1);
  Learner learner(net.graph(), {{}, {{2}, {0}}}, 1);
  const std::array<std::uint8_t, 1> one{255};
  for (const float gradient : {3.0F, -1.0F}) {
    learner.forward(one, 0);
    learner.backward(std::array{gradient}, 0.1F, 0.5F);
  }
  // The first step moves by the rate. In the second, m = 0.17 / 0.19 and v = 0.009991 / 0.001999.
  const double second = 0.1 * (0.17 / 0.19) / std::sqrt(0.009991 / 0.001999);
  CHECK(learner.freeze().layers[1].weights[0] == Approx((2 * 0.95 - 0.1) * 0.95 - second));
  CHECK(learner.freeze().layers[1].bias[0] == Approx(-0.1 - second));
}

TEST_CASE("folding batch norm, and going on from folded weights, keep the function") {
  Graph graph = every_kind();
  graph.dropout = 0;
  Random random(3);
  const auto images = random_images(graph, 20, random);
  const Parameters parameters = random_parameters(graph, random);
  const std::vector<double> expected = reference_outputs(graph, parameters, images, 0);
  Learner learner(graph, parameters, 20);
  learner.forward(images, 0);
  const FrozenNetwork frozen = learner.freeze();
  CHECK(largest_error(FloatNetwork(frozen).outputs(images, {.dropout = false}), expected) < 1e-4);

  Parameters folded;
  for (const FrozenLayer& layer : frozen.layers) folded.push_back({layer.weights, layer.bias});
  CHECK(largest_error(Learner(graph, folded, 20).forward(images, 0), expected) < 1e-4);
}

TEST_CASE("each Monte Carlo pass of each image is the reference's, for any thread count") {
  const FrozenNetwork frozen = untrained_network(every_kind(), 1);
  Parameters parameters;
  for (const FrozenLayer& layer : frozen.layers) parameters.push_back({layer.weights, layer.bias});
  Random random(2);
  for (const auto& [count, passes] : {std::pair{1, 10}, {35, 3}, {2, 70}}) {
    const auto images = random_images(frozen.graph, count, random);
    const std::size_t size = images.size() / count;
    std::vector<std::uint8_t> copies(size * passes);
    std::vector<double> expected;
    for (int image = 0; image < count; ++image) {
      for (std::size_t at = 0; at < copies.size(); ++at)
        copies[at] = images[image * size + at % size];
      std::ranges::copy(reference_outputs(frozen.graph, parameters, copies, 9),
                        std::back_inserter(expected));
    }
    const std::vector<float> outputs = FloatNetwork(frozen).outputs(images, {true, passes, 9});
    CHECK(largest_error(outputs, expected) < 1e-4);
    CHECK(outputs == FloatNetwork(frozen, 3).outputs(images, {true, passes, 9}));
  }
}

TEST_CASE("a prediction has the mean and variance of its passes") {
  // Dropout makes the logits (ln 3, 0) or (0, 0), so class 0 gets 3/4 or 1/2.
  GraphBuilder net({1, 1, 1}, 0.5F);
  net.dense(net.dense(0, 1, {.dropout = true}), 2);
  const FrozenNetwork frozen{net.graph(), {{}, {{1}, {0}}, {{std::log(3.0F) / 2, 0}, {0, 0}}}};
  const std::array<std::uint8_t, 1> image{255};
  const Prediction sampled = FloatNetwork(frozen).predict(image, {true, 1000}).at(0);
  const double kept = (sampled.mean[0] - 0.5) * 4;
  CHECK(kept == Approx(0.5).epsilon(0.04));
  CHECK(sampled.variance[1] == Approx(kept * (1 - kept) / 16));
  CHECK(sampled.label == 0);
  CHECK(FloatNetwork(frozen).predict(image, {.dropout = false}).at(0).variance[0] == 0);
  CHECK_THROWS_AS(FloatNetwork(frozen).predict(image, {true, 0}), InputError);
}

TEST_CASE("calibration measures with dropout on, and sets one large outlier aside") {
  GraphBuilder net({1, 1, 1}, 0.5F);
  net.dense(net.dense(0, 1, {.dropout = true}), 1);
  FrozenNetwork frozen{net.graph(), {{}, {{255}, {0}}, {{-1}, {0}}}};
  std::vector<std::uint8_t> images(50, 4);
  calibrate(frozen, images);
  CHECK(frozen.layers[1].output.high == Approx(4));
  CHECK(frozen.layers[2].output.low == Approx(-8));
  CHECK(frozen.layers[2].output.high == 0);
  images[17] = 255;
  calibrate(frozen, images);
  CHECK(frozen.layers[1].output.high == Approx(5));
}

TEST_CASE("calibration measures attention's scores before the softmax") {
  GraphBuilder net({2, 1, 12});
  net.attention(0, 1);
  FrozenNetwork frozen{net.graph(), {{}, {}}};
  std::vector<std::uint8_t> image(24, 0);
  std::fill_n(image.begin(), 12, 255);
  calibrate(frozen, image);
  CHECK(frozen.layers[1].scores.low == 0);
  CHECK(frozen.layers[1].scores.high == Approx(4 / std::sqrt(4.0)));
}

TEST_CASE("the standard networks have their documented sizes") {
  const auto parameters = [](const char* name) {
    return parameter_count(build_graph(standard_network(name, 10)));
  };
  const auto encoder = [](int n) { return 12 * n * n + 13 * n; };
  const auto perceptron = [](int n) { return 785 * 256 + 3 * 257 * n + (n + 1) * (2 * 256 + 10); };
  CHECK(parameters("ann0") == 50 * 64 + 16 * 64 + 3 * encoder(64) + 65 * 10);
  CHECK(parameters("ann1") == perceptron(2560));
  CHECK(parameters("ann2") == perceptron(9256));
  CHECK(parameters("wide") == 785 * 2352 + 3 * encoder(48) + 49 * 10);
  CHECK(build_graph({.classes = 10}) == build_graph(standard_network("ann0", 10)));
}

TEST_CASE("dropout waits until the convolutions end, and a whole-map pool averages") {
  using enum isa::LayerKeyword;
  const Graph graph =
      build_graph({.layers = {{8, kConv}, {2, kPool}, {8, kConv}, {99, kPool}}, .classes = 3});
  CHECK(std::ranges::count(graph.layers, true, &Layer::dropout) == 1);
  CHECK(graph.layers[2].kind == LayerKind::kMaxPool);
  CHECK(graph.layers[4].kind == LayerKind::kAveragePool);
  CHECK(graph.layers[4].dropout);
}

TEST_CASE("any list of keywords builds a network that runs, and a wrong size is refused") {
  testing::check_property(
      [](std::uint64_t seed, std::uint64_t more) {
        Random random(seed, more);
        Specification specification{{random.between(1, 9), random.between(1, 9), 3}, {}, 4, 2};
        for (int left = random.between(0, 4); left > 0; --left) {
          const auto keyword = static_cast<isa::LayerKeyword>(random.below(8));
          const int size = keyword == isa::LayerKeyword::kPatch ? 1 : random.between(1, 9);
          specification.layers.push_back({size, keyword});
        }
        const Range logits = untrained_network(build_graph(specification), 1).layers.back().output;
        RC_ASSERT(std::isfinite(logits.high - logits.low));
      },
      40);
  using enum isa::LayerKeyword;
  for (const LayerSpecification layer : std::initializer_list<LayerSpecification>{
           {0, kRelu}, {-1, kPool}, {29, kPatch}, {1 << 23, kRelu}, {1 << 23, kConv}}) {
    CHECK_THROWS_AS(build_graph({.layers = {layer}, .classes = 2}), InputError);
  }
  CHECK_NOTHROW(check_input_width({}, 784));
  CHECK_THROWS_AS(check_input_width({.layers = {{10, kRelu}}}, 784), InputError);
  CHECK_THROWS_AS(Learner(build_graph({.classes = 2}), {}, 1 << 16), InputError);
}

TEST_CASE("a team visits each index once, and passes an exception on") {
  Team team(3);
  for (int count = 0; count < 200; ++count) {
    std::vector<int> visits(count);
    team.each(count, [&](int index) { ++visits[index]; });
    REQUIRE(visits == std::vector(count, 1));
  }
  const auto fail_last = [](int index) {
    if (index == 8) throw InputError("no");
  };
  CHECK_THROWS_AS(team.each(9, fail_last), InputError);
}
