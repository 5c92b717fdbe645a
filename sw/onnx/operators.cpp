#include "sw/onnx/operators.hpp"

#include <algorithm>
#include <cmath>

namespace synapsex::onnx {

Value& Call::any(std::size_t index) {
  if (index < inputs.size()) {
    if (std::optional<Value>& input = inputs[index]) return *input;
  }
  throw InputError("it lacks its input {}", index);
}

Value& Call::constant(std::size_t index) {
  if (any(index).is_constant()) return any(index);
  throw InputError("its input '{}' is computed, and we support only a constant there",
                   node.inputs[index]);
}

Value& Call::computed(std::size_t index) {
  Value& value = any(index);
  if (value.is_constant()) {
    throw InputError("its input '{}' is a constant, and we support only a computed tensor there",
                     node.inputs[index]);
  }
  if (value.softmax) throw InputError("it reads a Softmax, which we support only at the end");
  if (value.grid) throw InputError("it reads integers; put a DequantizeLinear before it");
  return value;
}

Dims Call::integers(std::size_t index) {
  constexpr float kLargest = 1U << 30;
  Dims numbers;
  for (const float value : constant(index).values) {
    if (std::isnan(value)) throw InputError("its input '{}' holds NaN", node.inputs[index]);
    numbers.push_back(static_cast<std::int64_t>(std::clamp(value, -kLargest, kLargest)));
  }
  return numbers;
}

Dims Call::axes(std::size_t rank) {
  Dims axes = has(1) ? integers(1) : attribute("axes", Dims());
  for (std::int64_t& axis : axes) axis = axis_of(axis, rank);
  std::ranges::sort(axes);
  if (std::ranges::adjacent_find(axes) != axes.end()) throw InputError("it names an axis twice");
  return axes;
}

std::int64_t axis_of(std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) {
    throw InputError("a tensor of rank {} has no axis {}", rank, axis);
  }
  return axis < 0 ? axis + count : axis;
}

Value transposed(Value value, const Dims& permutation) {
  const Indices sources = transposition(value.dims, permutation);
  value.dims = gather(value.dims, permutation);
  value.values = gather(value.values, sources);
  value.steps = gather(value.steps, sources);
  value.order = gather(value.order, sources);
  return value;
}

Value constant_value(Tensor tensor, const std::filesystem::path& folder) {
  tensor = unpack(std::move(tensor), folder);
  return {.type = tensor.type, .dims = std::move(tensor.dims), .values = std::move(tensor.values)};
}

}  // namespace synapsex::onnx
