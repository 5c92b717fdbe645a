// Operators that usually fold into the layer before them.
#include <algorithm>
#include <array>
#include <cmath>

#include "sw/onnx/operators.hpp"

namespace synapsex::onnx {
namespace {

std::vector<float> filled(const Value& like, float number) {
  return std::vector<float>(like.order.size(), number);
}

Value uniform_affine(Call& call, Value value, float gain, float offset) {
  const std::vector<float> gains = filled(value, gain);
  const std::vector<float> offsets = filled(value, offset);
  return call.draft().affine(std::move(value), gains, offsets);
}

/// A constant that has one number for all, or one for each index along `axis`, for each element.
std::vector<float> along_axis(const Value& numbers, const Dims& dims, std::int64_t axis) {
  Dims sides(dims.size(), 1);
  if (numbers.values.size() != 1) sides[axis_of(axis, dims.size())] = std::ssize(numbers.values);
  return gather(numbers.values, broadcast(sides, dims));
}

/// A computed tensor, and a constant broadcast to it.
struct Operands {
  Value value;
  std::vector<float> numbers;
  bool constant_first;

  explicit Operands(Call& call) : constant_first(call.any(0).is_constant()) {
    if (call.node.attributes.contains("axis")) {
      throw InputError("it broadcasts as opsets before 7 did; convert the model to a newer opset");
    }
    const Value& constant = call.constant(constant_first ? 0 : 1);
    value = std::move(call.computed(constant_first ? 1 : 0));
    while (value.dims.size() < constant.dims.size()) value.dims.insert(value.dims.begin(), 1);
    numbers = gather(constant.values, broadcast(constant.dims, value.dims));
    if (value.layer == 0) call.conversion.input_range_is_open = false;
  }
};

Value add(Call& call) {
  if (call.any(0).is_constant() || call.any(1).is_constant()) {
    const Operands operands(call);
    return call.draft().affine(operands.value, filled(operands.value, 1), operands.numbers);
  }
  if (call.any(0).dims != call.any(1).dims) {
    throw InputError("it adds the shapes {} and {}, and the NPU broadcasts only constants",
                     to_text(call.any(0).dims), to_text(call.any(1).dims));
  }
  return call.draft().add(std::move(call.computed(0)), std::move(call.computed(1)));
}

Value subtract(Call& call) {
  Operands operands(call);
  const float sign = operands.constant_first ? -1 : 1;
  for (float& number : operands.numbers) number *= -sign;
  return call.draft().affine(operands.value, filled(operands.value, sign), operands.numbers);
}

Value multiply(Call& call) {
  const Operands operands(call);
  return call.draft().affine(operands.value, operands.numbers, filled(operands.value, 0));
}

Value divide(Call& call) {
  for (float& number : call.constant(1).values) number = 1 / number;
  return multiply(call);
}

Value batch_normalization(Call& call) {
  if (call.integer("training_mode") != 0 || call.integer("spatial", 1) != 1) {
    throw InputError("it is in training mode or not spatial; export the model for inference");
  }
  Value& value = call.computed(0);
  const auto parameter = [&](int index) { return along_axis(call.constant(index), value.dims, 1); };
  std::vector<float> gains = parameter(1);
  std::vector<float> offsets = parameter(2);
  const std::vector<float> means = parameter(3);
  const std::vector<float> variances = parameter(4);
  const float epsilon = call.attribute("epsilon", 1e-5F);
  for (std::size_t i = 0; i < gains.size(); ++i) {
    gains[i] /= std::sqrt(variances[i] + epsilon);
    offsets[i] -= means[i] * gains[i];
  }
  if (value.layer == 0) call.conversion.input_range_is_open = false;
  return call.draft().affine(std::move(value), gains, offsets);
}

Value relu(Call& call) { return call.draft().activate(std::move(call.computed(0)), 0); }

Value leaky_relu(Call& call) {
  const float alpha = call.attribute("alpha", 0.01F);
  if (!(alpha >= 0 && alpha <= 1)) throw InputError("its alpha is {}, and not from 0 to 1", alpha);
  return call.draft().activate(std::move(call.computed(0)), alpha);
}

Value softmax(Call& call) {
  Value& value = call.computed(0);
  // Before opset 13 it spans every axis from this one on.
  const bool spans = call.conversion.opset < 13;
  const auto first =
      value.dims.begin() + axis_of(call.integer("axis", spans ? 1 : -1), value.dims.size());
  const bool mixes_samples = call.conversion.batch > 1 && first == value.dims.begin();
  if (element_count({first, spans ? value.dims.end() : first + 1}) != element_count(value.dims) ||
      mixes_samples) {
    throw InputError("we support it only over the whole of one sample, and its input is {}",
                     to_text(value.dims));
  }
  value.softmax = true;
  return std::move(value);
}

/// The scale and zero point of a QuantizeLinear or DequantizeLinear.
struct Quantisation {
  Value scale;
  Value zero;
  std::int64_t axis;

  explicit Quantisation(Call& call)
      : scale(call.constant(1)),
        zero(call.has(2) ? call.constant(2) : Value{.values = {0}}),
        axis(call.integer("axis", 1)) {
    if (call.integer("block_size") != 0) throw InputError("the NPU has no block quantisation");
    if (scale.values.empty() || zero.values.empty() || std::ranges::min(scale.values) <= 0) {
      throw InputError("its scale is not positive, or its zero point is empty");
    }
  }

  [[nodiscard]] Grid grid() const {
    if (scale.values.size() == 1 && zero.values.size() == 1) {
      return {scale.values[0], zero.values[0]};
    }
    throw InputError("it has a scale for each channel, and the NPU has that for weights only");
  }
};

Value quantize(Call& call) {
  const Quantisation by(call);
  const auto asked = static_cast<ElementType>(call.integer("output_dtype"));
  const ElementType type =
      call.has(2) ? by.zero.type : (asked == ElementType{} ? ElementType::kUint8 : asked);
  if (type != ElementType::kInt8 && type != ElementType::kUint8) {
    throw InputError("it quantises to {}, and the NPU has 8-bit integers", to_text(type));
  }
  const float lowest = type == ElementType::kInt8 ? -128 : 0;
  Value value =
      std::move(call.any(0).is_constant() || call.any(0).softmax ? call.any(0) : call.computed(0));
  value.type = type;
  if (value.softmax) return value;
  if (value.is_constant()) {
    const std::vector<float> scales = along_axis(by.scale, value.dims, by.axis);
    const std::vector<float> zeros = along_axis(by.zero, value.dims, by.axis);
    for (std::size_t i = 0; i < scales.size(); ++i) {
      const float level = std::nearbyint(value.values[i] / scales[i]) + zeros[i];
      value.values[i] = std::clamp(level, lowest, lowest + 255);
    }
    return value;
  }
  const Grid grid = by.grid();
  const nn::Range range{(lowest - grid.zero) * grid.scale, (lowest + 255 - grid.zero) * grid.scale};
  if (range.low > 0 || range.high < 0 || !std::isfinite(range.high - range.low)) {
    throw InputError("its scale or zero point is out of range");
  }
  if (call.conversion.input_range_is_open && call.draft().is_sole_input(value)) {
    call.draft().set_input({grid.scale, grid.zero - lowest});
    call.conversion.input.ranges = {range};
    call.conversion.input_range_is_open = false;
  }
  value.grid = grid;
  return call.draft().quantise(std::move(value), range);
}

/// Reads a computed tensor's integers by this grid, which is nearly always the one that made them.
Value to_reals(Call& call, Grid to) {
  Value value = std::move(call.any(0));
  value.type = ElementType::kFloat;
  const Grid from = std::exchange(value.grid, {}).value_or(to);
  if (from == to) return value;
  return uniform_affine(call, std::move(value), to.scale / from.scale,
                        (from.zero - to.zero) * to.scale);
}

Value dequantize(Call& call) {
  const Quantisation by(call);
  Value& value = call.any(0);
  if (value.type == ElementType::kFloat) throw InputError("its input is not of integers");
  if (!value.is_constant()) return to_reals(call, by.grid());
  value.type = ElementType::kFloat;
  value.steps = along_axis(by.scale, value.dims, by.axis);
  const std::vector<float> zeros = along_axis(by.zero, value.dims, by.axis);
  for (std::size_t i = 0; i < zeros.size(); ++i) {
    value.values[i] = (value.values[i] - zeros[i]) * value.steps[i];
  }
  return std::move(value);
}

Value cast(Call& call) {
  Value& value = call.any(0);
  const auto to = static_cast<ElementType>(call.integer("to"));
  if (to == ElementType::kFloat && !value.softmax) return to_reals(call, {});
  if (!value.is_constant() || (to != ElementType::kInt32 && to != ElementType::kInt64)) {
    throw InputError("we support only casts to float32, and of constants to int32 or int64");
  }
  for (float& number : value.values) number = std::trunc(number);
  value.type = to;
  return std::move(value);
}

}  // namespace

std::span<const Operator> elementwise_operators() {
  static constexpr auto kOperators =
      std::to_array<Operator>({{"Add", add},
                               {"BatchNormalization", batch_normalization},
                               {"Cast", cast},
                               {"DequantizeLinear", dequantize},
                               {"Div", divide},
                               {"LeakyRelu", leaky_relu},
                               {"LogSoftmax", softmax},
                               {"Mul", multiply},
                               {"QuantizeLinear", quantize},
                               {"Relu", relu},
                               {"Softmax", softmax},
                               {"Sub", subtract}});
  return kOperators;
}

}  // namespace synapsex::onnx
