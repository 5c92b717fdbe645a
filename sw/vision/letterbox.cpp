#include "sw/vision/letterbox.hpp"

#include <algorithm>
#include <cmath>

namespace synapsex::vision {

nn::Shape fit_within(nn::Shape picture, nn::Shape input) {
  const double scale =
      std::min(1.0 * input.height / picture.height, 1.0 * input.width / picture.width);
  const auto side = [scale](int pixels) { return std::max<int>(1, std::lround(pixels * scale)); };
  return {side(picture.height), side(picture.width), input.channels};
}

data::Picture shrink(const data::Picture& picture, nn::Shape input) {
  const nn::Shape shape = fit_within(picture.shape, input);
  return shape == picture.shape ? picture : data::imaging().resize(picture, shape);
}

data::Picture letterbox(const data::Picture& picture, nn::Shape input) {
  const data::Picture content = shrink(picture, input);
  data::Picture padded{input, std::vector(input.size(), kPadding)};
  const std::size_t row_bytes = std::size_t{1} * content.shape.width * input.channels;
  for (std::size_t row = 0; row < static_cast<std::size_t>(content.shape.height); ++row) {
    std::copy_n(&content.pixels[row * row_bytes], row_bytes,
                &padded.pixels[row * input.width * input.channels]);
  }
  return padded;
}

}  // namespace synapsex::vision
