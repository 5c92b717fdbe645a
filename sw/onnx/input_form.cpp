#include "sw/onnx/input_form.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "models/base/error.hpp"
#include "models/base/random.hpp"

namespace synapsex::onnx {
namespace {

// Notes in the checkpoint. docs/onnx.md gives their form.
constexpr const char* kFormNote = "onnx_input";
constexpr const char* kDimsNote = "onnx_input_shape";

Dims without_ones(Dims dims) {
  std::erase(dims, 1);
  return dims;
}

/// Whether `given` is `wanted`, flat or not, perhaps after a batch side.
bool holds_inputs(const Dims& given, const Dims& wanted) {
  const Dims all = without_ones(given);
  const Dims sample = all.empty() ? all : Dims(all.begin() + 1, all.end());
  const Dims flat = without_ones({element_count(wanted)});
  return all == without_ones(wanted) || sample == without_ones(wanted) || all == flat ||
         sample == flat;
}

/// Cells of one size, each of one colour.
void draw_blocks(nn::Shape shape, Random& random, std::uint8_t* picture) {
  const int cell = 1 << random.below(std::ilogb(std::max(shape.height, shape.width)) + 1);
  const int columns = (shape.width + cell - 1) / cell;
  const int background = random.below(2) * 255;
  const std::uint32_t covered = random.between(1, 4);
  const bool stark = random.below(2) == 0;
  std::vector<std::uint8_t> colours(std::size_t{1} * columns * shape.channels);
  for (int y = 0; y < shape.height; ++y) {
    for (std::size_t i = 0; y % cell == 0 && i < colours.size(); ++i) {
      const int ink = stark ? random.below(2) * 255 : random.below(256);
      colours[i] = random.below(4) < covered ? ink : background;
    }
    for (int x = 0; x < shape.width; ++x) {
      picture = std::copy_n(&colours[x / cell * shape.channels], shape.channels, picture);
    }
  }
}

}  // namespace

InputForm InputForm::of(const nn::Model& model) {
  const nn::Shape shape = model.network.graph.layers.front().shape;
  InputForm form{shape, {1, shape.channels, shape.height, shape.width}};
  if (!model.notes.contains(kFormNote) || !model.notes.contains(kDimsNote)) return form;
  form.dims.clear();
  form.ranges.clear();
  std::istringstream sides(model.notes.at(kDimsNote));
  for (std::int64_t side = 0; sides >> side;) form.dims.push_back(side);
  std::istringstream words(model.notes.at(kFormNote));
  int type = 0;
  words >> type >> form.planar >> form.bgr;
  form.type = ElementType{type};
  for (nn::Range range; words >> range.low >> range.high && range.low < range.high;) {
    form.ranges.push_back(range);
  }
  if (!words.eof() || element_count(form.dims) != shape.size() ||
      (form.ranges.size() != 1 && std::ssize(form.ranges) != shape.channels)) {
    throw InputError("the weight file's note on its input is damaged; import the model again");
  }
  return form;
}

void InputForm::store_in(nn::Model& model) const {
  std::string words = fmt::format("{} {:d} {:d}", static_cast<int>(type), planar, bgr);
  for (const nn::Range range : ranges) words += fmt::format(" {} {}", range.low, range.high);
  std::string sides;
  for (const std::int64_t side : dims) sides += fmt::format("{} ", side);
  model.notes[kFormNote] = words;
  model.notes[kDimsNote] = sides;
}

Indices InputForm::order() const {
  Indices bytes = planar ? planar_order(shape) : planar_order({1, 1, shape.size()});
  if (!bgr) return bytes;
  for (int& byte : bytes) byte += shape.channels - 1 - 2 * (byte % shape.channels);
  return bytes;
}

nn::Range InputForm::range_at(int byte) const {
  const std::size_t channel = byte % ranges.size();
  return ranges[bgr ? ranges.size() - 1 - channel : channel];
}

std::vector<std::uint8_t> InputForm::encode(const Tensor& tensor) const {
  if (tensor.values.empty() || !holds_inputs(tensor.dims, dims)) {
    throw InputError("its shape is {}, and the model takes {}", to_text(tensor.dims),
                     to_text(dims));
  }
  if (type != ElementType::kFloat && tensor.type != type) {
    throw InputError("it holds {}, and the model takes {}", to_text(tensor.type), to_text(type));
  }
  const Indices places = order();
  std::vector<std::uint8_t> bytes(tensor.values.size());
  std::size_t clipped = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const int place = places[i % places.size()];
    const nn::Range range = range_at(place);
    const double level = (double{tensor.values[i]} - range.low) / (range.high - range.low) * 255;
    clipped += level < -1 || level > 256 ? 1 : 0;
    bytes[i - i % places.size() + place] = std::lround(std::clamp(level, 0.0, 255.0));
  }
  // Clipping a few outliers is what quantisation does; clipping this many is a wrong range.
  if (clipped > bytes.size() / 20) {
    const auto [low, high] = std::ranges::minmax(tensor.values);
    throw InputError(
        "its values run from {:g} to {:g}, and the network's inputs from {:g} to {:g}; scale it, "
        "or import the model with --calibrate on such tensors or a wider --input-range",
        low, high, ranges[0].low, ranges[0].high);
  }
  return bytes;
}

Indices planar_order(nn::Shape shape) {
  return transposition({shape.positions(), shape.channels}, {1, 0});
}

nn::Range range_of_bytes(nn::Range values) {
  const float low = std::min(values.low, 0.0F);
  const float high = std::max(values.high, 0.0F);
  if (low == 0 || high == 0) return {low, low == high ? 1 : high};
  const float zero = std::clamp(std::round(255 * low / (low - high)), 1.0F, 254.0F);
  const float step = std::max(-low / zero, high / (255 - zero));
  return {-zero * step, (255 - zero) * step};
}

std::vector<std::uint8_t> synthetic_inputs(nn::Shape shape, std::uint64_t seed) {
  constexpr std::size_t kCount = 64;
  Random random(seed);
  std::vector<std::uint8_t> bytes(kCount * shape.size());
  for (std::size_t i = 0; i < kCount; ++i) draw_blocks(shape, random, &bytes[i * shape.size()]);
  return bytes;
}

}  // namespace synapsex::onnx
