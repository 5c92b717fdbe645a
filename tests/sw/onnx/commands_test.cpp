#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "models/nn/builder.hpp"
#include "models/nn/calibration.hpp"
#include "models/nn/checkpoint.hpp"
#include "sw/onnx/exporter.hpp"
#include "tests/support/shell.hpp"
#include "tests/sw/onnx/checker.hpp"
#include "tests/sw/onnx/models.hpp"

namespace synapsex::onnx {
namespace {

using testing::Chain;
using testing::numpy_file;
using testing::Shell;
using Floats = std::vector<float>;

/// Says which channel of a picture is brightest.
std::string colour_model(float gain = 5) {
  Chain chain({kAnySize, 3, 4, 4});
  return chain.then("GlobalAveragePool")
      .then("Flatten")
      .then("Mul", {chain.constant({}, {gain})})
      .then("Softmax")
      .bytes();
}

std::string failure(const Shell& shell, const std::string& command) {
  const testing::Ran ran = shell.run(command);
  CHECK(ran.status == 2);
  return ran.err;
}

nn::Model untrained(const nn::Graph& graph) {
  nn::Model model{.network = nn::untrained_network(graph, 1)};
  Random random(2);
  for (nn::FrozenLayer& layer : model.network.layers) {
    for (float& bias : layer.bias) bias = static_cast<float>(random.between(-9, 9)) / 32;
  }
  return model;
}

TEST_CASE("an imported classifier runs from classify, test and bench") {
  const Shell shell;
  shell.write("Colours.ONNX", colour_model());
  shell.write("names.txt", "\xEF\xBB\xBFred \r\n\r\ngreen\r\nblue");
  shell.output(
      "for c in red green blue; do mkdir -p data/$c; convert -size 9x7 xc:$c data/$c/a.png; done");
  CHECK_CONTAINS(shell.output("synapsex import Colours.ONNX --calibrate data --classes names.txt"),
                 "from 3 calibration inputs");
  CHECK_CONTAINS(shell.output("synapsex classify data/blue/a.png --engine lockstep"),
                 "a.png: blue");
  CHECK_CONTAINS(shell.output("synapsex test data --json"), "\"accuracy\": 1.0");
  CHECK_CONTAINS(shell.output("synapsex bench --network weights_0.safetensors"), "average pool");

  Floats green(48);
  std::fill_n(&green[16], 16, 1.0F);
  shell.write("green.npy", numpy_file("(1, 3, 4, 4)", green));
  shell.write("last.npy", numpy_file("(1, 4, 4, 3)", green));
  shell.write("bright.npy", numpy_file("(3, 4, 4)", Floats(48, 200)));
  const testing::Ran ran = shell.run("synapsex classify last.npy bright.npy green.npy");
  CHECK(ran.status == 2);
  CHECK_CONTAINS(ran.out, "green.npy: green");
  CHECK_CONTAINS(ran.err, "last.npy: its shape is [1, 4, 4, 3], and the model takes [1, 3, 4, 4]");
  CHECK_CONTAINS(ran.err, "bright.npy: its values run from 200");

  shell.write("more.asm", "OP_NEUR LOAD_ALL\nOP_NEUR TRAIN_ANN 0 1\n");
  CHECK_CONTAINS(failure(shell, "synapsex run more.asm --data data"), "network 0 was imported");
}

TEST_CASE("a QDQ model gives, from assembly, the integers that the ONNX definitions do") {
  // Weights that stop short of 127 would change if they were quantised again.
  constexpr int kTerms = 16;
  constexpr int kOutputs = 2000;
  Random random(3);
  const Floats weights = testing::random_levels(kTerms * kOutputs, 50, random);
  const Floats input = testing::random_levels(kTerms, 100, random);
  Chain chain({1, kTerms});
  const std::string real_weights = chain.side(
      "DequantizeLinear", {chain.constant({kTerms, kOutputs}, weights, ElementType::kInt8),
                           chain.constant({}, {0.25F})});
  chain.rounded(1, 7).then("MatMul", {real_weights}).rounded(25.25F, -20);
  std::string expected;
  for (int out = 0; out < kOutputs; ++out) {
    double sum = 0;
    for (int term = 0; term < kTerms; ++term) sum += input[term] * weights[term * kOutputs + out];
    expected += fmt::format("{}\n", std::clamp(std::lrint(sum / 101) - 20, -128L, 127L));
  }

  const Shell shell;
  shell.write("q.onnx", chain.bytes());
  shell.write("x.npy", numpy_file("(16,)", input));
  CHECK_CONTAINS(shell.output("synapsex import q.onnx"), "q stands for (q + 20) * 25.25");
  const std::string run = "synapsex run $ROOT/asm/tensor.asm --engine lockstep";
  CHECK(shell.output(run + " --image x.npy").starts_with(expected));
  CHECK(shell.run(run).status != 0);
  CHECK_CONTAINS(shell.output("synapsex bench --network weights_0.safetensors"), " 32000 ");
  CHECK_CONTAINS(failure(shell, "synapsex classify x.npy"), "gives a tensor");
}

TEST_CASE("a bias that is added between two roundings falls on the right side of a half") {
  Chain chain({1, 2});
  chain.rounded(1, 0).then("MatMul", {chain.constant({2, 2}, {1, 0, 0, 1})}).rounded(1, 0);
  chain.then("Add", {chain.constant({2}, {0.25F, 0.25F})}).rounded(1 / 2.004F, 0);
  const Shell shell;
  shell.write("q.onnx", chain.bytes());
  shell.write("x.npy", numpy_file("(2,)", {-1, 0}));
  shell.output("synapsex import q.onnx");
  // -1.503 and 0.501. As 32/127, the bias would give -1.499.
  CHECK(shell.output("synapsex run $ROOT/asm/tensor.asm --image x.npy").starts_with("-2\n1\n"));
}

TEST_CASE("a QDQ classifier rounds its logits, so the first of two equal ones wins") {
  Chain chain({1, 2});
  chain.rounded(1, 0)
      .then("Mul", {chain.constant({2}, {1.0F, 1.01F})})
      .rounded(2, 0)
      .then("Softmax");
  const Shell shell;
  shell.write("q.onnx", chain.bytes());
  shell.write("x.npy", numpy_file("(2,)", {20, 20}));
  CHECK_CONTAINS(shell.output("synapsex import q.onnx && synapsex classify x.npy"), "x.npy: 0");
}

TEST_CASE("imports never replace another model's set, and exports never a stranger's file") {
  const Shell shell;
  for (const int gain : {1, 2, 3, 3}) {
    shell.write("m.onnx", colour_model(gain));
    shell.output("synapsex import m.onnx");
  }
  CHECK(shell.output("LC_ALL=C ls *.safetensors") ==
        "m-2_0.safetensors\nm_0.safetensors\nweights_0.safetensors\n");
  CHECK_CONTAINS(failure(shell, "synapsex export m.onnx"), "--force");
  CHECK(shell.read("m.onnx") == colour_model(3));
  CHECK_CONTAINS(shell.output("synapsex export out.onnx && synapsex export out.onnx"),
                 "network 0 of the set 'm-2'");
  CHECK_CONTAINS(failure(shell, "synapsex export out.onnx --network 2"), "has no network 2");
}

TEST_CASE("bad files and options are named, and nothing is saved") {
  const Shell shell;
  const std::string model = colour_model();
  shell.write("m.onnx", model);
  shell.write("cut.onnx", model.substr(0, model.size() / 2));
  shell.write("empty.onnx", "");
  shell.write("two.txt", "a\nb\n");
  shell.write("far.onnx",
              Chain({1, 1, 600})
                  .then("MaxPool", {}, {{"kernel_shape", Dims{1}}, {"strides", Dims{300}}})
                  .bytes());
  shell.output("truncate -s 2G huge.onnx; mkdir nothing");
  for (const auto& [arguments, cause] : std::map<std::string, std::string>{
           {"cut.onnx", "cut.onnx: it is truncated"},
           {"empty.onnx", "empty.onnx: it is truncated"},
           {"huge.onnx", "huge.onnx"},
           {"far.onnx", "node 'n0' (MaxPool): layer"},
           {"m.onnx --classes two.txt", "3 classes, and --classes has 2"},
           {"m.onnx --calibrate nothing", "nothing: it has no pictures"},
           {"m.onnx --mean 1,2", "the length of --mean"},
           {"m.onnx --std 0", "positive"},
           {"m.onnx --input-range 0-255", "--input-range takes numbers"},
           {"m.onnx --input-shape 5x5x3", "--input-shape does not suit"},
           {"m.onnx --output z", "no node gives the output 'z'"}}) {
    CHECK_CONTAINS(failure(shell, "synapsex import --model m " + arguments), cause);
  }
  CHECK_FALSE(exists(shell.path("m")));
}

TEST_CASE("a model, a tensor or a file of class names past its limit is refused") {
  const Shell shell;
  shell.write("m.onnx", colour_model());
  shell.write("wide.npy", numpy_file("(268435457,)", {}));
  shell.output("truncate -s 1073741825 big.onnx big.pb; truncate -s 1048577 big.txt");
  const auto refusal = [&](const std::string& arguments) {
    return failure(shell, "synapsex import " + arguments);
  };
  CHECK_CONTAINS(refusal("big.onnx"), "the limit is 1073741824");
  CHECK_CONTAINS(refusal("m.onnx --calibrate big.pb"), "the limit is 1073741824");
  CHECK_CONTAINS(refusal("m.onnx --calibrate wide.npy"), "more than 268435456 elements");
  CHECK_CONTAINS(refusal("m.onnx --classes big.txt"), "the limit is 1048576");
}

TEST_CASE("ONNX's checker accepts an export of each standard network") {
  for (const char* name : {"ann0", "ann2", "wide"}) {
    CAPTURE(name);
    nn::Specification specification = nn::standard_network(name, 3);
    for (nn::LayerSpecification& layer : specification.layers) {
      if (layer.size > 5000) layer.size = 32;
    }
    CHECK_NOTHROW(testing::check_with_onnx(
        codec().encode(export_model(untrained(nn::build_graph(specification))))));
  }
}

void check_same_function(const nn::FrozenNetwork& one, const nn::FrozenNetwork& other,
                         float tolerance) {
  const std::vector<std::uint8_t> pictures = synthetic_inputs(one.graph.layers[0].shape, 1);
  const Floats expected = nn::FloatNetwork(one).outputs(pictures, {.dropout = false});
  const Floats got = nn::FloatNetwork(other).outputs(pictures, {.dropout = false});
  CHECK(std::ranges::equal(got, expected,
                           [&](float a, float b) { return std::abs(a - b) < tolerance; }));
}

TEST_CASE("a convolutional export imports as the same function, with its class names") {
  nn::GraphBuilder net({9, 7, 3}, 0.2F);
  const int first =
      net.conv(0, 4, nn::Sliding::same(net.shape(0), 4, 3, 2), {nn::Activation::kLeakyRelu, true});
  net.add(first, net.dense(net.depthwise(first, nn::Sliding::square(3, 1, 1)), 4),
          {nn::Activation::kRelu});
  net.average_pool(net.max_pool(net.last(), nn::Sliding::square(2)), nn::Sliding::square(2, 1, 1));
  net.add_constant(net.reshape(net.last(), {10, 1, 8}));
  net.dense(net.flatten(net.dense(net.last(), 5)), 2);
  nn::Model model = untrained(net.graph());
  model.network.graph.input_zero = 77;
  model.class_names = {"tabby cat", "dog"};
  const std::string file = codec().encode(export_model(model));
  CHECK_NOTHROW(testing::check_with_onnx(file));

  const Imported again = import_model(codec().parse_model(file).value_or(Document()), {});
  CHECK(again.model.class_names == model.class_names);
  CHECK(again.model.network.graph.input_zero == 77);
  check_same_function(model.network, again.model.network, 1e-5F);
}

TEST_CASE("a detector exports as the same function, with its class names") {
  const Shell shell;
  shell.output(
      "cp \"$ROOT/tests/sw/detection/fixtures/version_1.safetensors\" detector.safetensors && "
      "synapsex export d.onnx");
  CHECK_NOTHROW(testing::check_with_onnx(shell.read("d.onnx")));
  const Document document = codec().parse_model(shell.read("d.onnx")).value_or(Document());
  CHECK(document.metadata.at("detector_classes") == "red\nblue\n");
  check_same_function(nn::load_checkpoint(shell.path("detector.safetensors")).network,
                      import_model(document, {}).model.network, 1e-3F);
  CHECK_CONTAINS(shell.run("synapsex export d.json").err, "a detector has no manifest");
}

TEST_CASE("a name of the wrong kind is told what is wanted") {
  const Shell shell;
  shell.write("w.safetensors", "");
  CHECK_CONTAINS(shell.run("synapsex import w.safetensors").err, "or .onnx for a network");
  CHECK_CONTAINS(shell.run("synapsex export m.onnx --model w.safetensors").err, "it is a file");
}

}  // namespace
}  // namespace synapsex::onnx
