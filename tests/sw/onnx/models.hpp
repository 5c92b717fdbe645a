// Small ONNX models, built in memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/base/random.hpp"
#include "models/nn/inference.hpp"
#include "sw/onnx/importer.hpp"

namespace synapsex::testing {

/// A chain of nodes from the input "x". The last node gives the output.
class Chain {
 public:
  using Attributes = std::map<std::string, onnx::Attribute>;

  explicit Chain(const onnx::Dims& input, onnx::ElementType type = onnx::ElementType::kFloat) {
    document.inputs = {{"x", input, type}};
  }

  std::string constant(const onnx::Dims& dims, const std::vector<float>& values,
                       onnx::ElementType type = onnx::ElementType::kFloat) {
    std::string name = "c" + std::to_string(document.initializers.size());
    document.initializers[name] = {type, dims, values};
    return name;
  }
  std::string integers(const std::vector<float>& values) {
    return constant({std::ssize(values)}, values, onnx::ElementType::kInt64);
  }
  /// A node with exactly these inputs, beside the chain.
  std::string side(const std::string& operation, const std::vector<std::string>& inputs,
                   const Attributes& attributes = {}) {
    std::string name = "n" + std::to_string(document.nodes.size());
    document.nodes.push_back({operation, inputs, {name}, attributes, name});
    return name;
  }
  Chain& then(const std::string& operation, std::vector<std::string> others = {},
              const Attributes& attributes = {}) {
    others.insert(others.begin(), last);
    last = side(operation, others, attributes);
    document.outputs = {{last}};
    return *this;
  }
  /// Rounds to int8 and back.
  Chain& rounded(float scale, float zero) {
    const std::vector grid{constant({}, {scale}), constant({}, {zero}, onnx::ElementType::kInt8)};
    return then("QuantizeLinear", grid).then("DequantizeLinear", grid);
  }
  [[nodiscard]] std::string bytes() const { return onnx::codec().encode(document); }

  onnx::Document document;
  std::string last = "x";
};

/// Whole numbers from -most to most.
inline std::vector<float> random_levels(int count, int most, Random& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.between(-most, most));
  return values;
}

/// The float outputs, in the ONNX file's order.
inline std::vector<float> outputs_of(const onnx::Imported& imported, const onnx::Tensor& input) {
  const nn::FrozenNetwork& network = imported.model.network;
  std::vector<float> values =
      nn::FloatNetwork(network).outputs(imported.input.encode(input), {.dropout = false});
  if (!imported.output_planar) return values;
  const nn::Shape shape = network.graph.layers.back().shape;
  const onnx::Dims stored{std::ssize(values) / shape.size(), shape.positions(), shape.channels};
  return onnx::gather(values, onnx::transposition(stored, {0, 2, 1}));
}

/// A .npy file of float32, as NumPy's format page describes it.
inline std::string numpy_file(const std::string& shape, const std::vector<float>& values,
                              const std::string& fortran = "False") {
  std::string header =
      "{'descr': '<f4', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
  header.resize(117, ' ');
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + "\n" +
         std::string(reinterpret_cast<const char*>(values.data()), 4 * values.size());
}

}  // namespace synapsex::testing
