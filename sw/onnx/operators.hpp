// One function for each ONNX operator. To add one, write it and list it in its file's table.
#pragma once

#include <span>

#include "sw/onnx/codec.hpp"
#include "sw/onnx/draft.hpp"
#include "sw/onnx/input_form.hpp"

namespace synapsex::onnx {

/// What the operators of one import share.
struct Conversion {
  Draft draft;
  InputForm input;
  bool input_range_is_open;  ///< nobody has fixed it, so a QuantizeLinear on the input may
  std::int64_t opset;
  std::int64_t batch;  ///< as the file declares it; we convert one sample
  std::filesystem::path folder;
  std::vector<std::string> notes;
};

/// One node, with its inputs. Each accessor throws InputError if the node does not suit it.
struct Call {
  const Node& node;
  std::vector<std::optional<Value>> inputs;
  Conversion& conversion;

  [[nodiscard]] Draft& draft() const { return conversion.draft; }
  [[nodiscard]] bool has(std::size_t index) const { return index < inputs.size() && inputs[index]; }
  Value& any(std::size_t index);
  Value& constant(std::size_t index);
  /// Real numbers that depend on the network's input.
  Value& computed(std::size_t index);
  Dims integers(std::size_t index);
  /// From the attribute of older opsets, or else from the input that replaced it.
  Dims axes(std::size_t rank);

  template <typename T>
  [[nodiscard]] T attribute(const std::string& name, T otherwise) const {
    const auto found = node.attributes.find(name);
    if (found == node.attributes.end()) return otherwise;
    if (const T* value = std::get_if<T>(&found->second)) return *value;
    throw InputError("its attribute '{}' has the wrong type", name);
  }
  [[nodiscard]] std::int64_t integer(const std::string& name, std::int64_t otherwise = 0) const {
    return attribute(name, otherwise);
  }
};

struct Operator {
  std::string_view name;
  Value (*convert)(Call&);
};

std::span<const Operator> layer_operators();        ///< layer_operators.cpp
std::span<const Operator> elementwise_operators();  ///< elementwise_operators.cpp
std::span<const Operator> view_operators();         ///< view_operators.cpp

/// Counts a negative axis from the end. Throws InputError if there is no such axis.
std::int64_t axis_of(std::int64_t axis, std::size_t rank);
Value transposed(Value value, const Dims& permutation);
Value constant_value(Tensor tensor, const std::filesystem::path& folder);

}  // namespace synapsex::onnx
