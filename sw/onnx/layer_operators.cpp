// Operators that each become a layer: convolutions, products and pools.
#include <algorithm>
#include <array>

#include "sw/onnx/operators.hpp"

namespace synapsex::onnx {
namespace {

constexpr std::int64_t kLargestSide = 32767;

/// [1, channels, height, width], or a sequence with no height.
nn::Shape image_shape(const Dims& dims) {
  if (dims.size() < 3 || dims.size() > 4 || dims[0] != 1) {
    throw InputError("its input is {}, and we support [1, C, H, W] and [1, C, W]", to_text(dims));
  }
  return {dims.size() == 4 ? static_cast<int>(dims[2]) : 1, static_cast<int>(dims.back()),
          static_cast<int>(dims[1])};
}

/// The builder's last layer, as ONNX sees it.
Value image_value(Draft& draft, std::size_t rank) {
  const int layer = draft.builder().last();
  const nn::Shape shape = draft.builder().shape(layer);
  Dims dims{1, shape.channels, shape.height, shape.width};
  if (rank == 3) dims.erase(dims.begin() + 2);
  return {.dims = dims, .layer = layer, .order = planar_order(shape)};
}

/// A window along one axis.
struct Sweep {
  int inputs = 1;
  int taps = 1;
  int dilation = 1;
  int stride = 1;
  int before = 0;
  int after = 0;
  int overhang = 0;  ///< how far ceil_mode takes the last window past the padding

  [[nodiscard]] int span() const { return (taps - 1) * dilation + 1; }
  [[nodiscard]] int slack() const { return before + inputs + after - span(); }
  [[nodiscard]] bool reads_padding() const {
    return before > 0 || slack() / stride * stride + span() > inputs;
  }
};

/// Rows, then columns.
std::array<Sweep, 2> sweeps_of(const Call& call, const Dims& dims, const Dims& kernel) {
  const std::size_t axes = dims.size() - 2;
  const auto checked = [&](const char* name, Dims numbers, std::size_t count, std::int64_t least) {
    if (numbers.size() != count || std::ranges::min(numbers) < least ||
        std::ranges::max(numbers) > kLargestSide) {
      throw InputError("its {} cannot be {}", name, to_text(numbers));
    }
    return numbers;
  };
  const auto setting = [&](const char* name, std::size_t count, std::int64_t least) {
    return checked(name, call.attribute(name, Dims(count, least)), count, least);
  };
  checked("kernel_shape", kernel, axes, 1);
  const Dims strides = setting("strides", axes, 1);
  const Dims dilations = setting("dilations", axes, 1);
  const Dims pads = setting("pads", 2 * axes, 0);
  const auto mode = call.attribute<std::string>("auto_pad", "NOTSET");

  std::array<Sweep, 2> sweeps;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    Sweep& s = sweeps[2 - axes + axis];
    s.inputs = dims[2 + axis];
    s.taps = kernel[axis];
    s.dilation = dilations[axis];
    s.stride = strides[axis];
    if (mode == "SAME_UPPER" || mode == "SAME_LOWER") {
      const int padding = std::max(0, (s.inputs - 1) / s.stride * s.stride + s.span() - s.inputs);
      s.before = mode == "SAME_UPPER" ? padding / 2 : padding - padding / 2;
      s.after = padding - s.before;
    } else if (mode == "NOTSET" || mode.empty()) {
      s.before = pads[axis];
      s.after = pads[axes + axis];
    } else if (mode != "VALID") {
      throw InputError("its auto_pad cannot be '{}'", mode);
    }
    if (call.integer("ceil_mode") != 0 && s.slack() > -s.stride) {
      // A window that would start in the far padding is left out.
      const int last_start = (s.slack() + s.stride - 1) / s.stride * s.stride;
      if (last_start < s.before + s.inputs) s.overhang = last_start - s.slack();
    }
    if (s.slack() + s.overhang < 0) {
      throw InputError("its window is larger than its input, {}", to_text(dims));
    }
  }
  return sweeps;
}

nn::Sliding sliding_of(const Sweep& y, const Sweep& x) {
  return {{y.span(), x.span(), y.stride, x.stride, y.before, x.before},
          y.after + y.overhang,
          x.after + x.overhang};
}

/// Keeps the scales of dequantised weights, which are stored one output channel after another.
void keep_scales(Call& call, const Value& weights, nn::FrozenLayer& layer) {
  if (weights.steps.empty()) return;
  const std::size_t terms = weights.steps.size() / layer.bias.size();
  for (std::size_t first = 0; first < weights.steps.size(); first += terms) {
    const float step = weights.steps[first];
    bool symmetric = true;
    for (std::size_t i = first; i < first + terms; ++i) {
      const float level = weights.values[i] / step;
      symmetric &= weights.steps[i] == step && level > -128.5F && level < 127.5F;
    }
    layer.weight_scales.push_back(symmetric ? step : 0);
  }
  if (std::ranges::count(layer.weight_scales, 0.0F) == 0) return;
  call.conversion.notes.emplace_back(
      "some int8 weights have a zero point, or scales along an input axis; they are rounded "
      "again, to the NPU's symmetric form");
}

Value conv(Call& call) {
  const Value& input = call.computed(0);
  const nn::Shape in = image_shape(input.dims);
  const Value& weights = call.constant(1);
  const std::int64_t groups = call.integer("group", 1);
  if (weights.dims.size() != input.dims.size() || weights.values.empty() || groups < 1 ||
      groups > in.channels || weights.dims[1] * groups != in.channels ||
      weights.dims[0] % groups != 0) {
    throw InputError("its weights {} do not suit its input {} in {} group(s)",
                     to_text(weights.dims), to_text(input.dims), groups);
  }
  const int channels = weights.dims[0];
  const int group_inputs = weights.dims[1];
  const auto [y, x] = sweeps_of(call, input.dims, {weights.dims.begin() + 2, weights.dims.end()});
  const nn::Sliding sliding = sliding_of(y, x);

  nn::GraphBuilder& builder = call.draft().builder();
  const int from = call.draft().as_image(input, in);
  const bool depthwise = groups > 1 && groups == in.channels && groups == channels;
  if (depthwise) {
    builder.depthwise(from, sliding);
  } else if (sliding.window == nn::Window{} && y.after + x.after == 0) {
    builder.dense(from, channels);
  } else {
    builder.conv(from, channels, sliding);
  }
  if (y.span() != y.taps || x.span() != x.taps || (groups > 1 && !depthwise)) {
    call.conversion.notes.emplace_back(
        "dilated and grouped convolutions run as plain ones with zero weights added, which is "
        "exact but takes more cycles");
  }

  nn::FrozenLayer& layer = call.draft().adopt();
  const std::size_t depth = depthwise ? 1 : in.channels;
  const float* weight = weights.values.data();
  for (std::size_t out = 0; out < layer.bias.size(); ++out) {
    const std::size_t first = depthwise ? 0 : out / (channels / groups) * group_inputs;
    for (std::size_t channel = first; channel < first + group_inputs; ++channel) {
      for (int row = 0; row < y.span(); row += y.dilation) {
        for (int column = 0; column < x.span(); column += x.dilation) {
          layer.weights[((out * y.span() + row) * x.span() + column) * depth + channel] = *weight++;
        }
      }
    }
  }
  keep_scales(call, weights, layer);
  if (call.has(2)) {
    layer.bias = gather(call.constant(2).values, broadcast(call.any(2).dims, {channels}));
  }
  return image_value(call.draft(), input.dims.size());
}

/// Multiplies the last axis by weights of [outputs, terms]. The terms may be stored in any order,
/// so long as each row's lie together, as after a Flatten of channel-by-channel data.
Value product(Call& call, const Value& input, const Value& weights) {
  if (input.dims.empty() || weights.values.empty() || input.dims.back() != weights.dims[1]) {
    throw InputError("it multiplies {} by weights of {} rows", to_text(input.dims),
                     weights.dims[1]);
  }
  const int outputs = weights.dims[0];
  const int terms = weights.dims[1];
  const int rows = std::ssize(input.order) / terms;
  const auto stored_row = [&](int row) { return input.order[row * terms] / terms; };
  for (int i = 0; i < std::ssize(input.order); ++i) {
    if (input.order[i] != stored_row(i / terms) * terms + input.order[i % terms] % terms) {
      throw LayoutError("it sums over positions, and the NPU sums over channels or over all");
    }
  }
  nn::GraphBuilder& builder = call.draft().builder();
  const bool shaped = builder.shape(input.layer).channels == terms;
  Value result{.dims = input.dims};
  result.dims.back() = outputs;
  result.layer =
      builder.dense(shaped ? input.layer : builder.reshape(input.layer, {rows, 1, terms}), outputs);
  for (int i = 0; i < rows * outputs; ++i) {
    result.order.push_back(stored_row(i / outputs) * outputs + i % outputs);
  }
  nn::FrozenLayer& layer = call.draft().adopt();
  const int base = stored_row(0) * terms;
  for (std::size_t first = 0; first < layer.weights.size(); first += terms) {
    for (int term = 0; term < terms; ++term) {
      layer.weights[first + input.order[term] - base] = weights.values[first + term];
    }
  }
  keep_scales(call, weights, layer);
  return result;
}

Value matrix(Value value, bool transpose) {
  if (value.dims.size() != 2) throw InputError("{} is not a matrix", to_text(value.dims));
  return transpose ? transposed(std::move(value), {1, 0}) : std::move(value);
}

Value matmul(Call& call) {
  const Value& input = call.computed(0);
  Value& weights = call.constant(1);
  if (weights.dims.size() != 1) return product(call, input, matrix(std::move(weights), true));
  weights.dims.insert(weights.dims.begin(), 1);
  Value result = product(call, input, weights);
  result.dims.pop_back();
  return result;
}

Value gemm(Call& call) {
  const bool transposes_input = call.integer("transA") != 0;
  if (transposes_input && call.conversion.batch > 1) {
    throw InputError("transA moves the batch axis; export the model with a batch of one");
  }
  const Value input = matrix(std::move(call.computed(0)), transposes_input);
  const Value result =
      product(call, input, matrix(std::move(call.constant(1)), call.integer("transB") == 0));
  std::vector<float> offsets(result.order.size());
  if (call.has(2))
    offsets = gather(call.constant(2).values, broadcast(call.any(2).dims, result.dims));
  const float beta = call.attribute("beta", 1.0F);
  for (float& offset : offsets) offset *= beta;
  return call.draft().affine(result, std::vector(offsets.size(), call.attribute("alpha", 1.0F)),
                             offsets);
}

Value pool(Call& call, bool maximum, const Dims& kernel) {
  // A maximum of integers is the maximum of what they stand for.
  const std::optional<Grid> grid = maximum ? std::exchange(call.any(0).grid, {}) : std::nullopt;
  const Value& input = call.computed(0);
  const nn::Shape in = image_shape(input.dims);
  const auto [y, x] = sweeps_of(call, input.dims, kernel);
  if (y.span() != y.taps || x.span() != x.taps) throw InputError("the NPU has no dilated pools");
  if (!maximum && y.overhang + x.overhang > 0) {
    throw InputError("with ceil_mode its last windows are smaller, and the NPU has one divisor");
  }
  if (!maximum && call.integer("count_include_pad") == 0 &&
      (y.reads_padding() || x.reads_padding())) {
    throw InputError(
        "with padding and count_include_pad=0 its divisor varies, and the NPU has one divisor");
  }
  const int from = call.draft().as_image(input, in);
  nn::GraphBuilder& builder = call.draft().builder();
  maximum ? builder.max_pool(from, sliding_of(y, x)) : builder.average_pool(from, sliding_of(y, x));
  call.draft().adopt();
  Value result = image_value(call.draft(), input.dims.size());
  result.type = input.type;
  result.grid = grid;
  return result;
}

template <bool kMaximum>
Value local_pool(Call& call) {
  return pool(call, kMaximum, call.attribute("kernel_shape", Dims()));
}

template <bool kMaximum>
Value global_pool(Call& call) {
  const Dims dims = call.any(0).dims;
  image_shape(dims);
  return pool(call, kMaximum, {dims.begin() + 2, dims.end()});
}

/// A global average pool, as newer exporters write it, with channels first or last.
Value reduce_mean(Call& call) {
  Value& input = call.computed(0);
  Dims dims = input.dims;
  const Dims axes = call.axes(dims.size());
  if (dims.size() == 4 && axes == Dims{1, 2}) {
    input = transposed(std::move(input), {0, 3, 1, 2});
  } else if (dims.size() == 3 && axes == Dims{1}) {
    input = transposed(std::move(input), {0, 2, 1});
  } else if (axes != (dims.size() == 4 ? Dims{2, 3} : Dims{2})) {
    throw InputError("we support it only over all positions, and its axes are {}", to_text(axes));
  }
  Value result = global_pool<false>(call);
  for (const std::int64_t axis : axes) dims[axis] = 1;
  result.dims = call.integer("keepdims", 1) != 0 ? dims : Dims{1, result.dims[1]};
  return result;
}

}  // namespace

std::span<const Operator> layer_operators() {
  static constexpr auto kOperators =
      std::to_array<Operator>({{"AveragePool", local_pool<false>},
                               {"Conv", conv},
                               {"Gemm", gemm},
                               {"GlobalAveragePool", global_pool<false>},
                               {"GlobalMaxPool", global_pool<true>},
                               {"MatMul", matmul},
                               {"MaxPool", local_pool<true>},
                               {"ReduceMean", reduce_mean}});
  return kOperators;
}

}  // namespace synapsex::onnx
