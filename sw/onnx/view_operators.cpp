// Operators that cost the NPU nothing: views, and the constants that shapes are computed from.
#include <algorithm>
#include <array>
#include <numeric>

#include "sw/onnx/operators.hpp"

namespace synapsex::onnx {
namespace {

Value with_dims(Value value, Dims dims) {
  if (element_count(dims) != element_count(value.dims)) {
    throw InputError("it cannot reshape {} to {}", to_text(value.dims), to_text(dims));
  }
  value.dims = std::move(dims);
  return value;
}

Value list_of(const Dims& numbers) {
  return {.type = ElementType::kInt64,
          .dims = {std::ssize(numbers)},
          .values = {numbers.begin(), numbers.end()}};
}

/// Unlike an axis, a boundary may be the rank itself.
std::int64_t boundary(std::int64_t index, std::int64_t rank) {
  return std::clamp<std::int64_t>(index < 0 ? index + rank : index, 0, rank);
}

Value identity(Call& call) { return std::move(call.any(0)); }

Value dropout(Call& call) {
  if (call.has(2) && call.integers(2) != Dims{0}) {
    throw InputError("it is in training mode; export the model for inference");
  }
  return identity(call);
}

Value reshape(Call& call) {
  Value& value = call.any(0);
  Dims dims = call.integers(1);
  if (!value.is_constant() && !dims.empty() && dims[0] == call.conversion.batch &&
      call.conversion.batch > 1) {
    dims[0] = 1;
  }
  for (std::size_t axis = 0; axis < std::min(dims.size(), value.dims.size()); ++axis) {
    if (dims[axis] == 0 && call.integer("allowzero") == 0) dims[axis] = value.dims[axis];
  }
  if (const auto rest = std::ranges::find(dims, -1); rest != dims.end()) {
    *rest = 1;
    *rest = element_count(value.dims) / std::max(element_count(dims), 1);
  }
  return with_dims(std::move(value), std::move(dims));
}

Value flatten(Call& call) {
  const Dims dims = call.any(0).dims;
  const std::int64_t axis = call.integer("axis", 1);
  const auto split = dims.begin() + (axis == std::ssize(dims) ? axis : axis_of(axis, dims.size()));
  return with_dims(identity(call),
                   {element_count({dims.begin(), split}), element_count({split, dims.end()})});
}

Value transpose(Call& call) {
  Dims axes(call.any(0).dims.size());
  std::iota(axes.begin(), axes.end(), 0);
  const Dims permutation = call.attribute("perm", Dims(axes.rbegin(), axes.rend()));
  if (!std::ranges::is_permutation(permutation, axes)) {
    throw InputError("{} is not a permutation of its {} axes", to_text(permutation), axes.size());
  }
  if (!call.any(0).is_constant() && call.conversion.batch > 1 && !axes.empty() &&
      permutation[0] != 0) {
    throw InputError("it moves the batch axis; export the model with a batch of one");
  }
  return transposed(identity(call), permutation);
}

Value squeeze(Call& call) {
  Dims dims = call.any(0).dims;
  const Dims axes = call.axes(dims.size());
  if (axes.empty()) std::erase(dims, 1);
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) dims.erase(dims.begin() + *axis);
  return with_dims(identity(call), dims);
}

Value unsqueeze(Call& call) {
  Dims dims = call.any(0).dims;
  const std::size_t added =
      (call.has(1) ? call.integers(1) : call.attribute("axes", Dims())).size();
  check_rank(dims.size() + added);
  for (const std::int64_t axis : call.axes(dims.size() + added)) {
    dims.insert(dims.begin() + axis, 1);
  }
  return with_dims(identity(call), dims);
}

Value constant(Call& call) {
  const auto& attributes = call.node.attributes;
  if (attributes.contains("value_ints")) return list_of(call.attribute("value_ints", Dims()));
  if (attributes.contains("value_int")) return with_dims(list_of({call.integer("value_int")}), {});
  if (attributes.contains("value_float")) return {.values = {call.attribute("value_float", 0.0F)}};
  if (attributes.contains("value_floats")) {
    const auto values = call.attribute("value_floats", std::vector<float>());
    return {.dims = {std::ssize(values)}, .values = values};
  }
  if (!attributes.contains("value")) throw InputError("it holds text or a sparse tensor");
  return constant_value(call.attribute("value", Tensor()), call.conversion.folder);
}

Value shape(Call& call) {
  const Dims& dims = call.any(0).dims;
  const std::int64_t rank = std::ssize(dims);
  const std::int64_t start = boundary(call.integer("start"), rank);
  const std::int64_t end = std::max(start, boundary(call.integer("end", rank), rank));
  return list_of({dims.begin() + start, dims.begin() + end});
}

Dims shape_list(Call& call, std::size_t index) {
  constexpr std::size_t kLongest = 64;
  const Value& list = call.any(index);
  if (!list.is_constant() || list.dims.size() != 1 || list.values.size() > kLongest ||
      (list.type != ElementType::kInt64 && list.type != ElementType::kInt32)) {
    throw InputError("we support this operator only where it computes a shape");
  }
  return call.integers(index);
}

Value gather_sides(Call& call) {
  const Dims sides = shape_list(call, 0);
  Dims picks = call.integers(1);
  for (std::int64_t& pick : picks) pick = axis_of(pick, sides.size());
  return with_dims(list_of(gather(sides, picks)), call.any(1).dims);
}

Value concatenate_sides(Call& call) {
  Dims sides;
  for (std::size_t index = 0; index < call.inputs.size(); ++index) {
    for (const std::int64_t side : shape_list(call, index)) sides.push_back(side);
  }
  return list_of(sides);
}

}  // namespace

std::span<const Operator> view_operators() {
  static constexpr auto kOperators = std::to_array<Operator>({{"Concat", concatenate_sides},
                                                              {"Constant", constant},
                                                              {"Dropout", dropout},
                                                              {"Flatten", flatten},
                                                              {"Gather", gather_sides},
                                                              {"Identity", identity},
                                                              {"Reshape", reshape},
                                                              {"Shape", shape},
                                                              {"Squeeze", squeeze},
                                                              {"Transpose", transpose},
                                                              {"Unsqueeze", unsqueeze}});
  return kOperators;
}

}  // namespace synapsex::onnx
