// Copies between ONNX's protobuf messages and our plain structures, and judges nothing.
#include <onnx/onnx_pb.h>

#include "sw/onnx/codec.hpp"

namespace synapsex::onnx {
namespace {

using ::onnx::AttributeProto;
using ::onnx::TensorProto;
using ::onnx::ValueInfoProto;

/// The version of the file format that came with opset 17.
constexpr int kIrVersion = 8;

bool is_standard(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

Tensor take(TensorProto& message) {
  Tensor tensor{.type = ElementType{message.data_type()},
                .dims = {message.dims().begin(), message.dims().end()},
                .bytes = std::move(*message.mutable_raw_data())};
  const auto append = [&](const auto& field) {
    tensor.values.insert(tensor.values.end(), field.begin(), field.end());
  };
  append(message.float_data());
  append(message.double_data());
  append(message.int32_data());
  append(message.int64_data());
  if (message.data_location() == TensorProto::EXTERNAL) {
    for (const auto& entry : message.external_data()) tensor.external[entry.key()] = entry.value();
  }
  return tensor;
}

Attribute take(AttributeProto& message) {
  switch (message.type()) {
    case AttributeProto::INT:
      return message.i();
    case AttributeProto::FLOAT:
      return message.f();
    case AttributeProto::STRING:
      return message.s();
    case AttributeProto::INTS:
      return Dims(message.ints().begin(), message.ints().end());
    case AttributeProto::FLOATS:
      return std::vector(message.floats().begin(), message.floats().end());
    case AttributeProto::TENSOR:
      return take(*message.mutable_t());
    default:
      return {};
  }
}

Node take(::onnx::NodeProto& message) {
  Node node{.operation =
                (is_standard(message.domain()) ? "" : message.domain() + ".") + message.op_type(),
            .inputs = {message.input().begin(), message.input().end()},
            .outputs = {message.output().begin(), message.output().end()},
            .name = message.name()};
  for (AttributeProto& each : *message.mutable_attribute()) {
    node.attributes[each.name()] = take(each);
  }
  return node;
}

Port take(const ValueInfoProto& message) {
  const auto& type = message.type().tensor_type();
  Port port{.name = message.name(), .type = ElementType{type.elem_type()}};
  for (const auto& side : type.shape().dim()) {
    port.dims.push_back(side.dim_value() > 0 ? side.dim_value() : kAnySize);
  }
  return port;
}

void put(const Tensor& tensor, TensorProto& message) {
  message.set_data_type(static_cast<int>(tensor.type));
  message.mutable_dims()->Add(tensor.dims.begin(), tensor.dims.end());
  if (!tensor.external.empty()) {
    message.set_data_location(TensorProto::EXTERNAL);
    for (const auto& [key, value] : tensor.external) {
      auto& entry = *message.add_external_data();
      entry.set_key(key);
      entry.set_value(value);
    }
  } else if (tensor.type == ElementType::kFloat) {
    message.set_raw_data(tensor.values.data(), tensor.values.size() * sizeof(float));
  } else if (tensor.type == ElementType::kInt64) {
    for (const float value : tensor.values) message.add_int64_data(value);
  } else {
    for (const float value : tensor.values) message.add_int32_data(value);
  }
}

void put(const Attribute& attribute, AttributeProto& message) {
  if (const auto* integer = std::get_if<std::int64_t>(&attribute)) {
    message.set_type(AttributeProto::INT);
    message.set_i(*integer);
  } else if (const auto* real = std::get_if<float>(&attribute)) {
    message.set_type(AttributeProto::FLOAT);
    message.set_f(*real);
  } else if (const auto* text = std::get_if<std::string>(&attribute)) {
    message.set_type(AttributeProto::STRING);
    message.set_s(*text);
  } else {
    message.set_type(AttributeProto::INTS);
    for (const std::int64_t each : std::get<Dims>(attribute)) message.add_ints(each);
  }
}

void put(const Node& node, ::onnx::NodeProto& message) {
  message.set_op_type(node.operation);
  message.set_name(node.name);
  for (const std::string& name : node.inputs) message.add_input(name);
  for (const std::string& name : node.outputs) message.add_output(name);
  for (const auto& [name, attribute] : node.attributes) {
    AttributeProto& added = *message.add_attribute();
    added.set_name(name);
    put(attribute, added);
  }
}

void put(const Port& port, ValueInfoProto& message) {
  message.set_name(port.name);
  auto& type = *message.mutable_type()->mutable_tensor_type();
  type.set_elem_type(static_cast<int>(port.type));
  for (const std::int64_t side : port.dims) {
    auto& added = *type.mutable_shape()->add_dim();
    side == kAnySize ? added.set_dim_param("batch") : added.set_dim_value(side);
  }
}

class Protobuf final : public Codec {
 public:
  [[nodiscard]] std::optional<Document> parse_model(std::string_view bytes) const override {
    ::onnx::ModelProto model;
    if (!model.ParseFromArray(bytes.data(), bytes.size()) || !model.has_graph()) return {};
    Document document{.opset = 0, .producer = model.producer_name()};
    for (const auto& set : model.opset_import()) {
      if (is_standard(set.domain())) document.opset = set.version();
    }
    for (const auto& entry : model.metadata_props()) document.metadata[entry.key()] = entry.value();
    ::onnx::GraphProto& graph = *model.mutable_graph();
    for (TensorProto& tensor : *graph.mutable_initializer()) {
      document.initializers[tensor.name()] = take(tensor);
    }
    for (const ValueInfoProto& port : graph.input()) document.inputs.push_back(take(port));
    for (const ValueInfoProto& port : graph.output()) document.outputs.push_back(take(port));
    for (::onnx::NodeProto& node : *graph.mutable_node()) document.nodes.push_back(take(node));
    return document;
  }

  [[nodiscard]] std::optional<Tensor> parse_tensor(std::string_view bytes) const override {
    TensorProto message;
    if (!message.ParseFromArray(bytes.data(), bytes.size()) || !message.has_data_type()) return {};
    return take(message);
  }

  [[nodiscard]] std::string encode(const Document& document) const override {
    ::onnx::ModelProto model;
    model.set_ir_version(kIrVersion);
    model.set_producer_name(document.producer);
    model.add_opset_import()->set_version(document.opset);
    for (const auto& [key, value] : document.metadata) {
      auto& entry = *model.add_metadata_props();
      entry.set_key(key);
      entry.set_value(value);
    }
    ::onnx::GraphProto& graph = *model.mutable_graph();
    graph.set_name("network");
    for (const auto& [name, tensor] : document.initializers) {
      TensorProto& added = *graph.add_initializer();
      added.set_name(name);
      put(tensor, added);
    }
    for (const Port& port : document.inputs) put(port, *graph.add_input());
    for (const Port& port : document.outputs) put(port, *graph.add_output());
    for (const Node& node : document.nodes) put(node, *graph.add_node());
    return model.SerializeAsString();
  }
};

}  // namespace
}  // namespace synapsex::onnx

const synapsex::onnx::Codec* synapsex_onnx_codec() {
  static const synapsex::onnx::Protobuf codec;
  return &codec;
}
