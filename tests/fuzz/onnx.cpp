// An ONNX model to NPU descriptors, and the tensor files that go with one.
#include <algorithm>
#include <array>

#include "models/base/error.hpp"
#include "models/nn/calibration.hpp"
#include "sw/onnx/exporter.hpp"
#include "sw/onnx/operators.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/fuzz/networks.hpp"
#include "tests/sw/onnx/models.hpp"

namespace synapsex::fuzz {
namespace {

using onnx::Dims;
using onnx::ElementType;
using testing::Chain;

constexpr double kMostValues = 1 << 12;
/// Before the bytes of a .pb file.
constexpr std::string_view kTensorMark = "PB";
/// A TensorProto: one side, of 2; float32; and 8 raw bytes.
constexpr std::string_view kTensor = "\x08\x02\x10\x01\x4A\x08????@@@@";

double product(const Dims& dims) {
  double count = 1;
  for (const std::int64_t side : dims) count *= side;
  return count;
}

/// Within the limits, but large enough to take seconds.
bool is_slow(const onnx::Document& document) {
  for (const onnx::Port& port : document.inputs) {
    const double count = std::abs(product(port.dims));
    if (count > kMostValues && count <= nn::kMaxTensorValues) return true;
  }
  for (const onnx::Node& node : document.nodes) {
    for (const auto& [name, attribute] : node.attributes) {
      const Dims* numbers = std::get_if<Dims>(&attribute);
      if (numbers == nullptr || name == "strides") continue;
      if (std::ranges::any_of(*numbers, [](auto n) { return n > 40 && n < 32767; })) return true;
    }
  }
  return false;
}

std::string weights(Chain& chain, const Dims& dims, ElementType type = ElementType::kFloat) {
  Random random(1);
  return chain.constant(dims, testing::random_levels(product(dims), 9, random), type);
}

Chain convolutional() {
  Chain net({1, 2, 5, 5});
  const std::string ones = net.constant({2}, {1, 2});
  net.then("Conv", {weights(net, {2, 1, 2, 2}), ones},
           {{"group", 2}, {"pads", Dims{1, 0, 0, 1}}, {"dilations", Dims{1, 2}}})
      .then("BatchNormalization", {ones, ones, ones, ones}, {{"epsilon", 0.01F}});
  const std::string branch = net.last;
  net.then("LeakyRelu", {}, {{"alpha", 0.1F}})
      .then("Add", {branch})
      .then("MaxPool", {},
            {{"kernel_shape", Dims{2, 2}}, {"strides", Dims{2, 2}}, {"ceil_mode", 1}})
      .then("AveragePool", {},
            {{"kernel_shape", Dims{2, 2}}, {"auto_pad", "SAME_UPPER"}, {"count_include_pad", 1}})
      .then("Flatten", {}, {{"axis", 1}})
      .then("Gemm", {weights(net, {3, 12}), weights(net, {3})}, {{"transB", 1}, {"beta", 2.0F}})
      .then("Softmax");
  net.document.metadata[onnx::kClassesKey] = "a\nb\nc";
  return net;
}

Chain quantised() {
  Chain net({1, 3, 3, 3});
  const std::string filters =
      net.side("DequantizeLinear",
               {weights(net, {2, 3, 2, 2}, ElementType::kInt8), net.constant({2}, {0.5F, 0.25F})},
               {{"axis", 0}});
  net.rounded(0.1F, -128).then("Transpose", {}, {{"perm", Dims{0, 3, 1, 2}}});
  net.then("Conv", {filters}).then("Relu").rounded(0.5F, 3).then("GlobalMaxPool").rounded(1, 0);
  net.document.metadata["Image.BitmapPixelFormat"] = "Bgr8";
  return net;
}

Chain reshaping() {
  Chain net({onnx::kAnySize, 6}, ElementType::kUint8);
  net.then("Cast", {}, {{"to", 1}}).then("Div", {net.constant({}, {255})});
  net.then("MatMul", {weights(net, {6, 8})}).then("Sub", {weights(net, {8})});
  const std::string batch = net.side("Gather", {net.side("Shape", {net.last}), net.integers({0})});
  const std::string rest = net.side("Constant", {}, {{"value_ints", Dims{2, -1}}});
  net.then("Reshape", {net.side("Concat", {batch, rest})}).then("Unsqueeze", {net.integers({3})});
  net.then("Mul", {weights(net, {4, 1})}).then("ReduceMean", {}, {{"axes", Dims{2, 3}}});
  return net.then("Squeeze").then("Dropout").then("Identity");
}

/// A short protobuf field of bytes.
std::string field(int number, std::string_view bytes) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(bytes.size())}.append(
      bytes);
}

/// A Constant with a tensor in it, which we never write. Protobuf joins the two models' graphs.
std::string with_constant_node() {
  const std::string attribute = field(1, "value") + field(5, kTensor) + "\xA0\x01\x04";
  Chain net({1, 2});
  net.then("MatMul", {weights(net, {2, 2})}).then("Add", {"k"});
  return field(7, field(1, field(2, "k") + field(4, "Constant") + field(5, attribute))) +
         net.bytes();
}

Chain with_external_data() {
  Chain net({1, 1});
  const std::string name = net.constant({1, 2}, {});
  net.document.initializers[name].external = {{"location", "data"}, {"offset", "0"}};
  return net.then("MatMul", {name});
}

std::string exported() {
  using enum isa::LayerKeyword;
  nn::Model model{
      {.input = {4, 4, 1}, .layers = {{2, kConv}, {2, kPool}, {3, kRelu}}, .classes = 2}};
  model.network = nn::untrained_network(nn::build_graph(model.specification), 1);
  return onnx::codec().encode(onnx::export_model(model));
}

float edge_real(Random& random) {
  if (random.chance(0.6F)) return static_cast<float>(edge_number(random));
  return random.pick(std::array{0.5F, 1e-45F, 1e-30F, 1e30F, 3e38F, -3e38F, INFINITY, NAN});
}

template <typename Item>
void change_list(std::vector<Item>& items, const Item& item, Random& random) {
  auto at = items.begin() + random.below(items.size() + 1);
  if (at != items.end() && random.chance(0.8F)) at = items.erase(at);
  if (random.chance(0.8F)) items.insert(at, item);
}

void change_tensor(onnx::Tensor& tensor, Random& random) {
  if (!tensor.external.empty() && random.chance(0.5F)) {
    tensor.external["offset"] = std::to_string(edge_number(random));
  } else if (random.chance(0.1F)) {
    tensor.type = ElementType{random.between(1, 11)};
  } else if (random.chance(0.5F) && !tensor.values.empty()) {
    tensor.values[random.below(tensor.values.size())] = edge_real(random);
  } else {
    change_list(tensor.dims, edge_number(random), random);
    const double count = product(tensor.dims);
    if (count >= 0 && count <= kMostValues) tensor.values.resize(count, 1);
  }
  if (tensor.type == ElementType::kFloat) return;
  for (float& value : tensor.values) value = std::abs(value) < 1e9F ? value : 0;
}

void change_attribute(onnx::Node& node, Random& random) {
  constexpr std::array kWhole{"axis",
                              "group",
                              "transA",
                              "transB",
                              "to",
                              "start",
                              "end",
                              "keepdims",
                              "allowzero",
                              "ceil_mode",
                              "count_include_pad",
                              "value_int",
                              "output_dtype"};
  constexpr std::array kReal{"alpha", "beta", "epsilon", "value_float"};
  constexpr std::array kLists{"axes", "perm", "pads", "strides", "dilations", "kernel_shape"};
  auto& attributes = node.attributes;
  if (!attributes.empty() && random.chance(0.4F)) {
    auto chosen = std::next(attributes.begin(), random.below(attributes.size()));
    Dims* list = std::get_if<Dims>(&chosen->second);
    list != nullptr ? change_list(*list, edge_number(random), random)
                    : void(attributes.erase(chosen));
  } else if (random.chance(0.4F)) {
    attributes[random.pick(kWhole)] = edge_number(random);
  } else if (random.chance(0.3F)) {
    attributes[random.pick(kReal)] = edge_real(random);
  } else if (random.chance(0.2F)) {
    attributes["auto_pad"] = random.pick(std::array{"VALID", "SAME_UPPER", "SAME_LOWER"});
  } else {
    attributes[random.pick(kLists)] = Dims(1 << random.below(3), edge_number(random));
  }
}

void change_graph(onnx::Document& document, Random& random) {
  std::vector<onnx::Node>& nodes = document.nodes;
  const auto node = nodes.begin() + random.below(nodes.size());
  std::vector<std::string> names{document.inputs[0].name};
  for (const auto& [name, tensor] : document.initializers) names.push_back(name);
  for (auto earlier = nodes.begin(); earlier != node; ++earlier) {
    names.insert(names.end(), earlier->outputs.begin(), earlier->outputs.end());
  }
  const std::string operation(
      random
          .pick(random.pick(std::array{onnx::layer_operators(), onnx::elementwise_operators(),
                                       onnx::view_operators()}))
          .name);
  const std::uint32_t choice = random.below(10);
  if (choice < 3) return change_attribute(*node, random);
  if (choice < 5) return change_list(node->inputs, random.pick(names), random);
  if (choice == 5) return change_list(document.inputs[0].dims, edge_number(random), random);
  if (choice == 6) {
    node->operation = operation;
  } else if (choice == 7) {
    document.outputs = {{random.pick(names)}};
  } else if (!node->inputs.empty()) {
    onnx::Node added =
        random.chance(0.5F) ? onnx::Node{operation, {"", random.pick(names)}} : random.pick(nodes);
    added.outputs = {std::to_string(random.word())};
    added.inputs.resize(std::max<std::size_t>(added.inputs.size(), 1));
    added.inputs[0] = std::exchange(node->inputs[0], added.outputs[0]);
    nodes.insert(node, added);
  }
}

}  // namespace

std::vector<std::string> seeds() {
  return {convolutional().bytes(),
          quantised().bytes(),
          reshaping().bytes(),
          exported(),
          with_constant_node(),
          with_external_data().bytes(),
          std::string(kTensorMark).append(kTensor),
          testing::numpy_file("(2, 3)", {1, 2, 3, 4, 5, 6}, "True")};
}

void test(std::string_view input) {
  if (input.starts_with("\x93NUMPY")) {
    onnx::read_tensor(scratch_file("input.npy", input));
    return;
  }
  if (input.starts_with(kTensorMark)) {
    onnx::read_tensor(scratch_file("input.pb", input.substr(kTensorMark.size())));
    return;
  }
  const std::optional<onnx::Document> document = onnx::codec().parse_model(input);
  if (!document || is_slow(*document)) throw InputError("it is not a small model");
  static const std::filesystem::path kFolder = scratch_file("data", "12345678").parent_path();
  onnx::Imported imported = onnx::import_model(*document, {.folder = kFolder});
  const nn::Model& model = imported.model;
  compile::check_fits(model.network.graph, isa::configuration(), compile::head_of(model));
  if (!is_small(model.network.graph)) return;
  imported.calibrate(sample_input(model.network.graph), 1);
  use_network(model);
  require_reloads(model);
}

void mutate(std::string& input, Random& random) {
  std::optional<onnx::Document> document = onnx::codec().parse_model(input);
  if (!document || document->nodes.empty() || document->inputs.empty()) {
    return random.chance(0.5F) ? change_number(input, random) : change_bytes(input);
  }
  try {
    auto& tensors = document->initializers;
    for (auto& [name, tensor] : tensors) {
      if (!tensor.external.empty()) continue;
      tensor = onnx::unpack(tensor, {});
      if (tensor.type != ElementType::kFloat) {
        for (float& value : tensor.values) value = std::clamp(value, -1e9F, 1e9F);
      }
    }
    if (!tensors.empty() && random.chance(0.3F)) {
      change_tensor(std::next(tensors.begin(), random.below(tensors.size()))->second, random);
    } else {
      change_graph(*document, random);
    }
    input = onnx::codec().encode(*document);
  } catch (const std::exception&) {
    change_bytes(input);  // it holds what we cannot write
  }
}

}  // namespace synapsex::fuzz
