#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/nn/builder.hpp"
#include "tests/support/property.hpp"
#include "tests/support/shell.hpp"
#include "tests/sw/onnx/models.hpp"

namespace synapsex::onnx {
namespace {

namespace fs = std::filesystem;
using testing::Chain;
using testing::outputs_of;
using Floats = std::vector<float>;

ImportOptions plain_bytes() { return {.classifier = false, .range = {{0, 255}}}; }

Floats run(const Chain& chain, const Floats& input, const ImportOptions& options = plain_bytes()) {
  const Imported imported = import_model(chain.document, options);
  return outputs_of(imported, {.dims = {std::ssize(input)}, .values = input});
}

std::string refusal(const Document& document, const ImportOptions& options = {}) {
  try {
    import_model(document, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "it was imported";
}

/// One of ONNX's own test cases. Its inputs after the first become weights.
struct Case {
  Document document;
  Tensor input;
  Tensor output;

  explicit Case(const std::string& name) {
    const fs::path folder = fs::path(ONNX_TEST_DATA) / name;
    const fs::path data = folder / "test_data_set_0";
    document = codec().parse_model(read_file(folder / "model.onnx")).value_or(Document());
    input = read_tensor(data / "input_0.pb");
    output = read_tensor(data / "output_0.pb");
    for (int i = 1; fs::exists(data / fmt::format("input_{}.pb", i)); ++i) {
      document.initializers[document.inputs[i].name] =
          read_tensor(data / fmt::format("input_{}.pb", i));
    }
  }

  /// Our input is bytes. So each sample goes in as a constant that is added to an input of zeros.
  [[nodiscard]] Floats compute() const {
    Floats all;
    Dims dims = input.dims;
    const int samples = std::exchange(dims[0], 1);
    const int size = element_count(dims);
    for (int sample = 0; sample < samples; ++sample) {
      Document fed = document;
      const auto first = input.values.begin() + sample * size;
      fed.initializers["sample"] = {.dims = dims, .values = {first, first + size}};
      fed.nodes.insert(fed.nodes.begin(), {"Add", {"zeros", "sample"}, {fed.inputs[0].name}});
      fed.inputs[0].name = "zeros";
      const Floats part =
          outputs_of(import_model(fed, plain_bytes()), {.dims = dims, .values = Floats(size)});
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }
};

void check_cases(const std::string& prefix, std::initializer_list<const char*> names) {
  for (const std::string name : names) {
    CAPTURE(name);
    const Case test(prefix + name);
    const Floats got = test.compute();
    REQUIRE(got.size() == test.output.values.size());
    float worst = 0;
    for (std::size_t i = 0; i < got.size(); ++i) {
      worst = std::max(worst, std::abs(got[i] - test.output.values[i]));
    }
    CHECK(worst < 1e-5F);
  }
}

TEST_CASE("ONNX's own operator cases give their reference outputs") {
  check_cases("node/test_",
              {"basic_conv_with_padding", "conv_with_autopad_same",
               "conv_with_strides_and_asymmetric_padding", "conv_with_strides_no_padding",
               "batchnorm_epsilon", "batchnorm_example", "globalaveragepool", "globalmaxpool",
               "relu", "leakyrelu", "leakyrelu_default", "add_bcast", "sub_bcast", "mul_bcast",
               "div_bcast", "matmul_2d", "flatten_default_axis", "dropout_default"});
  check_cases("node/test_gemm_",
              {"alpha", "beta", "transposeB", "default_no_bias", "default_scalar_bias",
               "default_vector_bias", "default_single_elem_vector_bias"});
  check_cases("node/test_maxpool_", {"1d_default", "2d_ceil", "2d_pads", "2d_same_lower",
                                     "2d_same_upper", "2d_strides", "2d_precomputed_same_upper"});
  check_cases("node/test_averagepool_",
              {"1d_default", "2d_default", "2d_strides", "2d_pads_count_include_pad"});
  check_cases(
      "pytorch-converted/test_",
      {"Conv1d_dilated", "Conv1d_groups", "Conv1d_pad2size1", "Conv1d_stride", "Conv2d",
       "Conv2d_depthwise_padded", "Conv2d_depthwise_strided", "Conv2d_depthwise_with_multiplier",
       "Conv2d_dilated", "Conv2d_groups", "Conv2d_no_bias", "Linear", "Linear_no_bias",
       "BatchNorm2d_eval", "MaxPool2d", "AvgPool2d_stride"});
}

TEST_CASE("what the NPU cannot compute exactly is refused with its operator and cause") {
  for (const auto& [name, cause] : std::map<std::string, std::string>{
           {"averagepool_2d_pads", "(AveragePool): with padding and count_include_pad=0"},
           {"averagepool_2d_ceil", "(AveragePool): with ceil_mode"},
           {"maxpool_2d_dilations", "(MaxPool): the NPU has no dilated pools"},
           {"maxpool_3d_default", "one to four axes"},
           {"gemm_transposeA", "(Gemm): transA moves the batch axis"},
           {"softmax_axis_1", "(Softmax): we support it only over the whole"},
           {"sigmoid", "unsupported operator: Sigmoid in the node that gives 'y'"}}) {
    CHECK_CONTAINS(refusal(Case("node/test_" + name).document), cause);
  }
  CHECK_CONTAINS(refusal(Chain({1, 4}).then("Tanh").then("Relu").then("Elu").document),
                 "Tanh in node 'n0', Elu in node 'n2'");
  CHECK_CONTAINS(refusal(Chain({1, 4}).then("Softmax").then("Relu").document),
                 "node 'n1' (Relu): it reads a Softmax");
  CHECK_CONTAINS(refusal(Chain({1, 4}).then("LeakyRelu", {}, {{"alpha", 2.0F}}).document),
                 "alpha is 2");
  CHECK_CONTAINS(refusal(Chain({1, 4}).then("MatMul", {"x"}).document), "'x' is computed");
  CHECK_CONTAINS(refusal(Chain({1, 3, kAnySize, kAnySize}).then("Relu").document), "--input-shape");

  Chain shuffled({1, 2, 3, 4});
  const Chain::Attributes window{{"kernel_shape", Dims{1, 2}}};
  shuffled.then("MaxPool", {}, window)
      .then("Transpose", {}, {{"perm", Dims{0, 2, 1, 3}}})
      .then("MaxPool", {}, window);
  CHECK_CONTAINS(refusal(shuffled.document), "node 'n2' (MaxPool): a Reshape or Transpose");
}

TEST_CASE("a model past a limit, or with NaN for a side, is refused") {
  Chain deep({1, 4});
  deep.then("Unsqueeze", {}, {{"axes", Dims(100'000, 0)}});
  CHECK_CONTAINS(refusal(deep.document), "100002 axes, and the limit is 64");
  Chain long_chain({1, 4});
  for (int node = 0; node <= 20'000; ++node) long_chain.then("Identity");
  CHECK_CONTAINS(refusal(long_chain.document), "20001 nodes, and the limit is 20000");
  Chain busy({1, 1 << 16});
  for (int node = 0; node <= 1 << 14; ++node) busy.then("Identity");
  CHECK_CONTAINS(refusal(busy.document), "more than 1073741824 values in all");
  Chain shapeless({1, 4});
  shapeless.then("Reshape", {shapeless.side("Constant", {}, {{"value_floats", Floats{1, NAN}}})});
  CHECK_CONTAINS(refusal(shapeless.document), "holds NaN");
}

TEST_CASE("a product after any transposition of a picture sums the right terms") {
  testing::check_property([] {
    Random random(*rc::gen::arbitrary<std::uint32_t>());
    const Dims dims{1, random.between(1, 4), random.between(1, 4), random.between(1, 4)};
    Dims axes{0, 1, 2, 3};
    for (int turns = random.between(0, 5); turns > 0; --turns) {
      std::next_permutation(axes.begin() + 1, axes.end());
    }
    const int size = element_count(dims);
    Floats input = testing::random_levels(size, 9, random);
    for (float& value : input) value += 9;
    const Floats weights = testing::random_levels(size, 9, random);
    Chain chain(dims);
    chain.then("MaxPool", {}, {{"kernel_shape", Dims{1, 1}}})
        .then("Transpose", {}, {{"perm", axes}})
        .then("Reshape", {chain.integers({0, -1})})
        .then("MatMul", {chain.constant({size, 1}, weights)});

    float expected = 0;
    for (int i = 0; i < size; ++i) {
      const Dims at{0, i / dims[3] / dims[2], i / dims[3] % dims[2], i % dims[3]};
      const auto term = (at[axes[1]] * dims[axes[2]] + at[axes[2]]) * dims[axes[3]] + at[axes[3]];
      expected += input[i] * weights[term];
    }
    RC_ASSERT(run(chain, input) == Floats{expected});
  });
}

TEST_CASE("a branch keeps its value when the other branch is scaled and activated") {
  Chain chain({1, 2});
  chain.then("Gemm", {chain.constant({2, 2}, {1, 0, 0, -1})});
  const std::string fork = chain.last;
  chain.then("Mul", {chain.constant({}, {10})}).then("Relu").then("Add", {fork}).then("Add", {"x"});
  CHECK(run(chain, {3, 4}) == Floats{30 + 3 + 3, 0 - 4 + 4});
}

TEST_CASE("bias, batch norm and the activation fold into one layer") {
  Chain chain({1, 1, 1, 2});
  const auto pair = [&](float a, float b) { return chain.constant({2}, {a, b}); };
  chain.then("Conv", {chain.constant({2, 1, 1, 1}, {1, 2})})
      .then("Add", {chain.constant({2, 1, 1}, {1, -1})})
      .then("BatchNormalization", {pair(2, -4), pair(5, 0), pair(1, 1), pair(4, 16)},
            {{"epsilon", 0.0F}})
      .then("LeakyRelu", {}, {{"alpha", 0.5F}});
  CHECK(import_model(chain.document, plain_bytes()).nodes.size() == 2);
  CHECK(run(chain, {3, 0}) == Floats{8, 5, -2, 2});
}

TEST_CASE("a dense layer's outputs can become a picture, by a computed shape") {
  Chain chain({1, 1});
  chain.then("Gemm", {chain.constant({1, 4}, {1, 2, 30, 40})});
  const std::string batch =
      chain.side("Gather", {chain.side("Shape", {chain.last}), chain.integers({0})});
  chain.then("Reshape", {chain.side("Concat", {batch, chain.integers({2, 1, -1})})})
      .then("ReduceMean", {}, {{"axes", Dims{-2, -1}}, {"keepdims", std::int64_t{0}}});
  CHECK(run(chain, {2}) == Floats{3, 70});
}

TEST_CASE("transA turns a row into a column") {
  Chain chain({1, 2});
  chain.then("Gemm", {chain.constant({1, 2}, {1, 10}), chain.constant({2, 1}, {100, 200})},
             {{"transA", std::int64_t{1}}});
  CHECK(run(chain, {3, 4}) == Floats{103, 130, 204, 240});
}

TEST_CASE("ceil_mode leaves out a window that would start in the padding") {
  Chain chain({1, 1, 3});
  chain.then("MaxPool", {},
             {{"kernel_shape", Dims{2}},
              {"strides", Dims{2}},
              {"pads", Dims{1, 1}},
              {"ceil_mode", std::int64_t{1}}});
  CHECK(run(chain, {5, 9, 7}) == Floats{5, 9});
}

TEST_CASE("the graph shows whether a picture has its channels first or last") {
  const auto input_shape = [](Chain& chain) {
    return import_model(chain.then("GlobalMaxPool").document, {}).input.shape;
  };
  Chain first({kAnySize, 5, 4, 3});
  CHECK(input_shape(first) == nn::Shape{4, 3, 5});
  Chain last({1, 3, 4, 5});
  CHECK(input_shape(last.then("Transpose", {}, {{"perm", Dims{0, 3, 1, 2}}})) ==
        nn::Shape{3, 4, 5});
  Chain flat({1, 24});
  CHECK(input_shape(flat.then("Reshape", {flat.integers({-1, 3, 2, 4})})) == nn::Shape{2, 4, 3});
}

TEST_CASE("mean, deviation and BGR order apply to pixels, and padding stays zero") {
  Chain chain({1, 3, 1, 1});
  chain.then("AveragePool", {},
             {{"kernel_shape", Dims{1, 2}},
              {"pads", Dims{0, 1, 0, 0}},
              {"count_include_pad", std::int64_t{1}}});
  const Imported imported = import_model(
      chain.document, {.bgr = true, .mean = {0.5F, 0.1F, 0.25F}, .deviation = {0.5F, 0.1F, 0.25F}});
  const std::vector<std::uint8_t> orange{255, 51, 0};
  const Floats got = nn::FloatNetwork(imported.model.network).outputs(orange, {.dropout = false});
  CHECK(got[0] == doctest::Approx(-0.5));
  CHECK(got[1] == doctest::Approx(0.5));
  CHECK(got[2] == doctest::Approx(1.5));
  CHECK(InputForm::of(imported.model).encode({.dims = {3}, .values = {-1, 1, 3}}) == orange);
}

TEST_CASE("a QDQ model needs no calibration, and its clipping stands for a ReLU") {
  Chain chain({1, 2});
  chain.rounded(0.5F, -28)
      .then("MatMul", {chain.constant({2, 2}, {1, 0, 0, -1})})
      .rounded(0.25F, -128);
  const Imported imported = import_model(chain.document, {});
  CHECK(imported.unmeasured.empty());
  CHECK(imported.model.network.graph.input_zero == 100);
  CHECK(imported.model.network.layers.back().output.high == 63.75F);
  CHECK(run(chain, {3, 4}, {}) == Floats{3, 0});
}

TEST_CASE("external data is read from inside the model's folder") {
  const testing::Shell shell;
  const Floats stored{9, 2, 3};
  shell.write("data.bin", {reinterpret_cast<const char*>(stored.data()), 12});
  Chain chain({1, 2});
  Tensor& weights = chain.document.initializers["w"];
  weights = {.dims = {2, 1}, .external = {{"location", "data.bin"}, {"offset", "4"}}};
  chain.document = codec().parse_model(chain.then("MatMul", {"w"}).bytes()).value_or(Document());
  ImportOptions options = plain_bytes();
  options.folder = shell.path();
  CHECK(run(chain, {10, 100}, options) == Floats{320});

  auto& external = chain.document.initializers["w"].external;
  external["offset"] = "8";
  CHECK_CONTAINS(refusal(chain.document, options), "too short");
  external["location"] = "lost.bin";
  CHECK_CONTAINS(refusal(chain.document, options), "lost.bin, which is missing");
  external = {{"location", "../data.bin"}};
  fs::create_directory(options.folder /= "inner");
  CHECK_CONTAINS(refusal(chain.document, options), "../data.bin");
}

TEST_CASE("a NumPy array is read in C or Fortran order, and a short one is named") {
  const testing::Shell shell;
  shell.write("c.npy", testing::numpy_file("(2, 3)", {1, 2, 3, 4, 5, 6}));
  shell.write("f.NPY", testing::numpy_file("(2, 3)", {1, 4, 2, 5, 3, 6}, "True"));
  shell.write("short.npy", testing::numpy_file("(7,)", {1, 2}));
  CHECK(read_tensor(shell.path("c.npy")).dims == Dims{2, 3});
  CHECK(read_tensor(shell.path("f.NPY")).values == Floats{1, 2, 3, 4, 5, 6});
  CHECK_THROWS_WITH_AS(read_tensor(shell.path("short.npy")),
                       doctest::Contains("short.npy: it is damaged"), InputError);
}

TEST_CASE("a file with a changed byte gives a valid network or an InputError") {
  Random random(1);
  Chain chain({1, 2, 4, 4});
  chain.rounded(0.5F, 3)
      .then("Conv", {chain.constant({2, 1, 2, 2}, testing::random_levels(8, 9, random))},
            {{"group", std::int64_t{2}}, {"pads", Dims{1, 0, 0, 1}}})
      .then("MaxPool", {}, {{"kernel_shape", Dims{2, 2}}, {"strides", Dims{2, 2}}})
      .then("Transpose", {}, {{"perm", Dims{0, 2, 3, 1}}})
      .then("Reshape", {chain.integers({0, -1})})
      .then("Gemm", {chain.constant({8, 2}, Floats(16, 1)), chain.constant({2}, {1, 2})})
      .then("Softmax");
  const std::string whole = chain.bytes();
  int imported = 0;
  int refused = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string damaged = whole;
    damaged[random.below(whole.size())] = static_cast<char>(random.below(trial % 2 == 0 ? 8 : 256));
    try {
      const Document document = codec().parse_model(damaged).value_or(Document());
      nn::validate(import_model(document, {}).model.network.graph);
      ++imported;
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(imported > 100);
  CHECK(refused > 100);
}

}  // namespace
}  // namespace synapsex::onnx
