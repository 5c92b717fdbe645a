#include "sw/onnx/exporter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sw/onnx/importer.hpp"

namespace synapsex::onnx {
namespace {

using nn::LayerKind;
using Attributes = std::map<std::string, Attribute>;

/// How a layer's output is held. Each is made from the other when a reader first asks for it.
enum class Form {
  kPlanes,  ///< [batch, channels, height, width]
  kRows,    ///< [batch, height, width, channels], or [batch, channels] for one position
};

/// A side of 0 in a Reshape keeps the batch.
Dims row_dims(nn::Shape shape) {
  if (shape.positions() == 1) return {0, shape.channels};
  return {0, shape.height, shape.width, shape.channels};
}

class Exporter {
 public:
  Exporter(const nn::FrozenNetwork& network, Document& document)
      : network_(network), graph_(network.graph), document_(document) {
    for (; index_ < std::ssize(graph_.layers); ++index_) {
      const auto [form, name] = compute();
      held_[{index_, form}] = activate(name);
    }
    --index_;
  }

  std::string output(int layer, Form form) {
    if (const auto found = held_.find({layer, form}); found != held_.end()) return found->second;
    const bool planes = form == Form::kPlanes;
    const std::string other = held_.at({layer, planes ? Form::kRows : Form::kPlanes});
    const nn::Shape shape = graph_.layers[layer].shape;
    return held_[{layer, form}] =
               shape.positions() == 1
                   ? reshape(other, planes ? Dims{0, shape.channels, 1, 1} : row_dims(shape))
                   : transpose(other, planes ? Dims{0, 3, 1, 2} : Dims{0, 2, 3, 1});
  }

 private:
  [[nodiscard]] const nn::Layer& layer() const { return graph_.layers[index_]; }
  [[nodiscard]] const nn::FrozenLayer& frozen() const { return network_.layers[index_]; }
  [[nodiscard]] nn::Shape input_shape() const { return graph_.layers[layer().inputs[0]].shape; }
  std::string input(Form form, int operand = 0) { return output(layer().inputs[operand], form); }

  std::string new_name(std::string_view kind) {
    return fmt::format("layer{}/{}_{}", index_, kind, ++names_);
  }
  std::string node(const std::string& operation, std::vector<std::string> inputs,
                   Attributes attributes = {}) {
    std::string name = new_name(operation);
    document_.nodes.push_back({operation, std::move(inputs), {name}, std::move(attributes), name});
    return name;
  }
  std::string constant(Dims dims, std::vector<float> values,
                       ElementType type = ElementType::kFloat) {
    std::string name = new_name("constant");
    document_.initializers[name] = {type, std::move(dims), std::move(values)};
    return name;
  }
  std::string scalar(float value) { return constant({}, {value}); }
  std::string bias() { return constant({layer().shape.channels}, frozen().bias); }
  std::string weights(const Dims& stored, const Dims& permutation) {
    return constant(gather(stored, permutation),
                    gather(frozen().weights, transposition(stored, permutation)));
  }
  std::string reshape(const std::string& from, const Dims& to) {
    return node("Reshape",
                {from, constant({std::ssize(to)}, {to.begin(), to.end()}, ElementType::kInt64)});
  }
  std::string transpose(const std::string& from, const Dims& permutation) {
    return node("Transpose", {from}, {{"perm", permutation}});
  }

  [[nodiscard]] Attributes window(Attributes attributes = {}) const {
    const nn::Window& w = layer().window;
    const nn::Shape in = input_shape();
    const nn::Shape out = layer().shape;
    const int bottom = (out.height - 1) * w.stride_y + w.height - w.pad_top - in.height;
    const int right = (out.width - 1) * w.stride_x + w.width - w.pad_left - in.width;
    attributes["kernel_shape"] = Dims{w.height, w.width};
    attributes["strides"] = Dims{w.stride_y, w.stride_x};
    attributes["pads"] = Dims{w.pad_top, w.pad_left, std::max(bottom, 0), std::max(right, 0)};
    return attributes;
  }

  std::string convolution(int groups) {
    const Dims stored{layer().shape.channels, layer().window.height, layer().window.width,
                      input_shape().channels / groups};
    return node("Conv", {input(Form::kPlanes), weights(stored, {0, 3, 1, 2}), bias()},
                window({{"group", std::int64_t{groups}}}));
  }

  std::string dense() {
    const Dims stored{layer().shape.channels, input_shape().channels};
    if (layer().shape.positions() == 1) {
      return node("Gemm", {input(Form::kRows), constant(stored, frozen().weights), bias()},
                  {{"transB", std::int64_t{1}}});
    }
    return node("Add", {node("MatMul", {input(Form::kRows), weights(stored, {1, 0})}), bias()});
  }

  std::string attention() {
    const nn::Shape shape = layer().shape;
    const int width = shape.channels / layer().heads;
    // [3, batch, heads, tokens, width]
    const std::string all =
        transpose(reshape(input(Form::kRows), {0, shape.positions(), 3, layer().heads, width}),
                  {2, 0, 3, 1, 4});
    const auto part = [&](float which) {
      return node("Gather", {all, constant({}, {which}, ElementType::kInt64)});
    };
    const std::string products = node("MatMul", {part(0), transpose(part(1), {0, 1, 3, 2})});
    const std::string shares = node("Softmax", {node("Div", {products, scalar(std::sqrt(width))})});
    return reshape(transpose(node("MatMul", {shares, part(2)}), {0, 2, 1, 3}), row_dims(shape));
  }

  std::pair<Form, std::string> compute() {
    using enum Form;
    const nn::Shape shape = layer().shape;
    const auto is_planes = [&] { return held_.contains({layer().inputs[0], kPlanes}); };
    switch (layer().kind) {
      case LayerKind::kInput: {
        const std::string scaled = node("Mul", {"image", scalar(255 * graph_.input_scale)});
        return {kPlanes, node("Sub", {scaled, scalar(graph_.input_zero * graph_.input_scale)})};
      }
      case LayerKind::kDense:
        if (shape.positions() > 1 && is_planes()) return {kPlanes, convolution(1)};
        return {kRows, dense()};
      case LayerKind::kConv:
        return {kPlanes, convolution(1)};
      case LayerKind::kDepthwise:
        return {kPlanes, convolution(shape.channels)};
      case LayerKind::kMaxPool:
        return {kPlanes, node("MaxPool", {input(kPlanes)}, window())};
      case LayerKind::kAveragePool:
        return {kPlanes, node("AveragePool", {input(kPlanes)},
                              window({{"count_include_pad", std::int64_t{1}}}))};
      case LayerKind::kAdd: {
        const Form form = is_planes() ? kPlanes : kRows;
        return {form, node("Add", {input(form), input(form, 1)})};
      }
      case LayerKind::kAddConstant: {
        Dims dims = row_dims(shape);
        dims[0] = 1;
        return {kRows, node("Add", {input(kRows), constant(dims, frozen().weights)})};
      }
      case LayerKind::kLayerNorm:
        return {kRows, node("LayerNormalization",
                            {input(kRows), constant({shape.channels}, frozen().weights), bias()},
                            {{"epsilon", nn::kLayerNormEpsilon}})};
      case LayerKind::kAttention:
        return {kRows, attention()};
      case LayerKind::kReshape:
        break;
    }
    return {kRows, reshape(input(kRows), row_dims(shape))};
  }

  std::string activate(const std::string& from) {
    if (layer().activation == nn::Activation::kNone) return from;
    if (layer().activation == nn::Activation::kRelu) return node("Relu", {from});
    std::string ramp = node("LeakyRelu", {from}, {{"alpha", layer().leaky_slope}});
    if (layer().activation == nn::Activation::kLeakyRelu) return ramp;
    const std::string step = node("Cast", {node("Greater", {from, scalar(0)})},
                                  {{"to", static_cast<std::int64_t>(ElementType::kFloat)}});
    return node("Mul", {node("Add", {step, ramp}), scalar(0.5F)});
  }

  const nn::FrozenNetwork& network_;
  const nn::Graph& graph_;
  Document& document_;
  std::map<std::pair<int, Form>, std::string> held_;
  int index_ = 0;
  int names_ = 0;
};

}  // namespace

Document export_model(const nn::Model& model) {
  const std::vector<nn::Layer>& layers = model.network.graph.layers;
  const nn::Shape in = layers.front().shape;
  const nn::Shape out = layers.back().shape;
  const bool flat = out.positions() == 1;
  Document document{.producer = std::string(kProducer),
                    .inputs = {{"image", {kAnySize, in.channels, in.height, in.width}}},
                    .outputs = {{model.class_names.empty() ? "output" : "logits",
                                 flat ? Dims{kAnySize, out.channels}
                                      : Dims{kAnySize, out.channels, out.height, out.width}}},
                    .metadata = {{"Image.NominalPixelRange", "Normalized_0_1"}}};
  for (const std::string& name : model.class_names) document.metadata[kClassesKey] += name + "\n";
  const std::string result =
      Exporter(model.network, document)
          .output(std::ssize(layers) - 1, flat ? Form::kRows : Form::kPlanes);
  document.nodes.push_back({"Identity", {result}, {document.outputs[0].name}});
  return document;
}

}  // namespace synapsex::onnx
