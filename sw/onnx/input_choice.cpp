#include "sw/onnx/input_choice.hpp"

#include <strings.h>

#include <algorithm>
#include <cmath>

#include "models/base/error.hpp"

namespace synapsex::onnx {
namespace {

const Port& sole_input(const Document& document) {
  std::vector<const Port*> ports;
  for (const Port& port : document.inputs) {
    // Before version 4 of the format, the weights are listed as inputs too.
    if (!document.initializers.contains(port.name)) ports.push_back(&port);
  }
  if (ports.size() == 1) return *ports[0];
  throw InputError(
      "it has {} inputs{}, and a network on the NPU has one", ports.size(),
      ports.empty() ? "" : fmt::format(" ('{}', '{}')", ports[0]->name, ports[1]->name));
}

/// The standard's own metadata for pictures, whose values are in any letter case.
bool declares(const Document& document, const char* key, const char* value) {
  const auto found = document.metadata.find(key);
  return found != document.metadata.end() && strcasecmp(found->second.c_str(), value) == 0;
}

std::optional<nn::Range> declared_range(const Document& document) {
  constexpr const char* kKey = "Image.NominalPixelRange";
  if (declares(document, kKey, "NominalRange_0_255")) return {{0, 255}};
  if (declares(document, kKey, "Normalized_0_1")) return {{0, 1}};
  if (declares(document, kKey, "Normalized_1_1")) return {{-1, 1}};
  return {};
}

/// The picture that a flat input is reshaped to at once, if it is.
Dims reshaped_input(const Document& document, const Port& port, const ImportOptions& options) {
  for (const Node& node : document.nodes) {
    if (node.operation != "Reshape" || node.inputs.size() != 2 || node.inputs[0] != port.name) {
      continue;
    }
    const auto target = document.initializers.find(node.inputs[1]);
    if (target == document.initializers.end() || target->second.dims != Dims{4}) continue;
    const std::vector<float> sides = unpack(target->second, options.folder).values;
    const auto side = [&](int axis) { return std::llround(std::clamp(sides[axis], 0.0F, 1e9F)); };
    Dims dims{1, side(1), side(2), side(3)};
    if (element_count(dims) == port.dims.back()) return dims;
  }
  return {};
}

/// The shape of the bytes, if a tensor of these sides has its channels first or last.
nn::Shape shape_of(const Dims& dims, bool planar) {
  const auto side = [&](int axis) { return static_cast<int>(dims[axis]); };
  if (dims.size() == 4) {
    return planar ? nn::Shape{side(2), side(3), side(1)} : nn::Shape{side(1), side(2), side(3)};
  }
  if (dims.size() == 3)
    return planar ? nn::Shape{1, side(2), side(1)} : nn::Shape{side(1), side(2), 1};
  return {1, 1, element_count(dims)};
}

/// Nothing if the user's shape does not suit this layout.
std::optional<InputForm> form_of(Dims dims, const Dims& picture, bool planar,
                                 const ImportOptions& options) {
  if (const std::optional<nn::Shape> shape = options.shape) {
    if (dims.size() == 4) {
      const Dims wanted = planar ? Dims{1, shape->channels, shape->height, shape->width}
                                 : Dims{1, shape->height, shape->width, shape->channels};
      for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (dims[axis] == kAnySize) dims[axis] = wanted[axis];
      }
      if (dims != wanted) return {};
    } else if (const auto open = std::ranges::find(dims, kAnySize); open != dims.end()) {
      *open = 1;
      *open = shape->size() / element_count(dims);
    }
    if (element_count(dims) != shape->size()) return {};
    return InputForm{.shape = *shape, .dims = dims, .planar = planar};
  }
  if (std::ranges::count(dims, kAnySize) > 0) {
    throw InputError("its input, {}, may have any size; choose one with --input-shape HxWxC",
                     to_text(dims));
  }
  element_count(dims);
  return InputForm{
      .shape = shape_of(picture.empty() ? dims : picture, planar), .dims = dims, .planar = planar};
}

/// Empty unless the statistics suit this many channels.
std::vector<nn::Range> ranges_of(nn::Range pixels, const ImportOptions& options,
                                 std::size_t channels) {
  const auto suits = [&](const std::vector<float>& list) {
    return list.size() <= 1 || list.size() == channels;
  };
  if (!suits(options.mean) || !suits(options.deviation)) return {};
  std::vector<nn::Range> ranges;
  for (std::size_t i = 0; i < std::max({options.mean.size(), options.deviation.size(), 1UL}); ++i) {
    const auto pick = [i](const std::vector<float>& list, float otherwise) {
      return list.empty() ? otherwise : list[i % list.size()];
    };
    const float mean = pick(options.mean, 0);
    const float deviation = pick(options.deviation, 1);
    ranges.push_back({(pixels.low - mean) / deviation, (pixels.high - mean) / deviation});
  }
  return ranges;
}

}  // namespace

InputChoice choose_input(const Document& document, const ImportOptions& options) {
  const Port& port = sole_input(document);
  if (port.dims.empty() || port.dims.size() > 4) {
    throw InputError("its input '{}' has the shape {}, and we support one to four axes", port.name,
                     to_text(port.dims));
  }
  const bool is_float = port.type == ElementType::kFloat;
  if (!is_float && port.type != ElementType::kInt8 && port.type != ElementType::kUint8) {
    throw InputError("its input '{}' is {}, and we support float32, int8 and uint8", port.name,
                     to_text(port.type));
  }
  const bool scaled = options.range || !options.mean.empty() || !options.deviation.empty();
  if (scaled && !is_float) {
    throw InputError(
        "its input is {}, so it takes bytes as they are; leave out --input-range, "
        "--mean and --std",
        to_text(port.type));
  }
  const std::optional<nn::Range> stated = options.range ? options.range : declared_range(document);
  InputChoice choice{.name = port.name, .range_is_open = is_float && !scaled && !stated};
  nn::Range pixels = stated.value_or(nn::Range{0, 1});
  if (choice.range_is_open && options.seen) pixels = range_of_bytes(*options.seen);
  if (!is_float)
    pixels = port.type == ElementType::kInt8 ? nn::Range{-128, 127} : nn::Range{0, 255};

  Dims dims = port.dims;
  if (dims.size() > 1) choice.batch = std::max<std::int64_t>(std::exchange(dims[0], 1), 1);
  const Dims picture = dims.size() == 2 ? reshaped_input(document, port, options) : Dims();
  const Dims& sides = picture.empty() ? dims : picture;
  const auto is_depth = [](std::int64_t side) { return side == 1 || side == 3; };
  const bool likely_planar = options.planar.value_or(
      sides.size() != 3 && (sides.size() != 4 || is_depth(sides[1]) || !is_depth(sides[3])));
  std::string obstacle = "--input-shape";
  for (const bool planar : {likely_planar, !likely_planar}) {
    std::optional<InputForm> form = form_of(dims, picture, planar, options);
    if (!form || options.planar.value_or(planar) != planar) continue;
    form->type = port.type;
    form->bgr = options.bgr || declares(document, "Image.BitmapPixelFormat", "Bgr8");
    form->ranges = ranges_of(pixels, options, form->shape.channels);
    obstacle = form->ranges.empty() ? "the length of --mean or --std" : "BGR order";
    if (!form->ranges.empty() && (!form->bgr || form->shape.channels == 3)) {
      choice.forms.push_back(std::move(*form));
    }
  }
  if (choice.forms.empty()) {
    throw InputError("{} does not suit its input, {}", obstacle, to_text(port.dims));
  }
  return choice;
}

}  // namespace synapsex::onnx
