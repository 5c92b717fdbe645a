#include <algorithm>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "colour.hpp"
#include "container.hpp"
#include "models/base/random.hpp"
#include "sw/data/imaging.hpp"

namespace synapsex::data {
namespace {

using Format = Container::Format;

constexpr int kLetterSide = 56;

std::runtime_error too_large() {
  return std::runtime_error("it has more than " + std::to_string(kMaxImagePixels) +
                            " pixels; scale it down");
}

/// libjpeg can skip most of the work for a photograph that is far larger than the target.
int jpeg_flags(const Container& jpeg, const std::optional<nn::Shape>& shape) {
  if (!shape) return cv::IMREAD_ANYCOLOR;
  const std::int64_t spare =
      std::min(jpeg.width, jpeg.height) / (4 * std::max(shape->height, shape->width));
  if (spare >= 8) return cv::IMREAD_REDUCED_COLOR_8;
  if (spare >= 4) return cv::IMREAD_REDUCED_COLOR_4;
  return spare >= 2 ? cv::IMREAD_REDUCED_COLOR_2 : cv::IMREAD_ANYCOLOR;
}

cv::Mat read_samples(std::string_view file, int flags) {
  cv::Mat samples;
  try {
    samples = cv::imdecode(
        cv::_InputArray(reinterpret_cast<const uchar*>(file.data()), static_cast<int>(file.size())),
        flags);
  } catch (const cv::Exception& error) {
    if (error.err.find("CV_IO_MAX_IMAGE") != std::string::npos) throw too_large();
  }
  if (samples.empty()) {
    throw std::runtime_error("it is damaged, or not a PNG, JPEG, WebP, BMP, TIFF or PNM image");
  }
  return samples;
}

cv::Mat to_bytes(const cv::Mat& samples) {
  if (samples.depth() == CV_8U) return samples;
  cv::Mat bytes;
  samples.convertTo(bytes, CV_8U, samples.depth() >= CV_32F ? 255.0 : 1.0 / 257);
  return bytes;
}

/// 8-bit grey or BGR in sRGB, with any transparency laid over white.
cv::Mat flatten(const cv::Mat& samples, const Container& container) {
  cv::Mat colour = samples;
  cv::Mat alpha;
  if (container.transparent_grey && samples.channels() == 1) {
    alpha = samples != *container.transparent_grey;
  } else if (colour.channels() % 2 == 0) {
    std::vector<cv::Mat> planes;
    cv::split(colour, planes);
    alpha = to_bytes(planes.back());
    planes.pop_back();
    cv::merge(planes, colour);
  }
  colour = to_bytes(to_srgb(colour, container));
  if (alpha.empty()) return colour;

  cv::merge(std::vector(colour.channels(), alpha), alpha);
  // OpenCV reads 8-bit TIFF through libtiff's RGBA interface, which multiplies by alpha.
  const bool premultiplied = container.format == Format::kTiff && samples.depth() == CV_8U;
  if (!premultiplied) cv::multiply(colour, alpha, colour, 1.0 / 255);
  return colour + ~alpha;
}

cv::Mat upright(cv::Mat image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  if (orientation >= 5) image = image.t();
  constexpr int kFlipCodes[] = {1, -1, 0};  // left to right, both ways, top to bottom
  if (const int flip = (orientation - 1) % 4; flip > 0) {
    cv::flip(image, image, kFlipCodes[flip - 1]);
  }
  return image;
}

cv::Mat stretch(cv::Mat image, nn::Shape shape) {
  // INTER_AREA averages only if neither side grows, so shrinking comes first, on its own.
  const cv::Size target(shape.width, shape.height);
  const cv::Size shrunk(std::min(image.cols, target.width), std::min(image.rows, target.height));
  if (shrunk != image.size()) cv::resize(image, image, shrunk, 0, 0, cv::INTER_AREA);
  if (target != image.size()) cv::resize(image, image, target, 0, 0, cv::INTER_LINEAR_EXACT);
  if (image.channels() != shape.channels) {
    cv::cvtColor(image, image, shape.channels == 1 ? cv::COLOR_BGR2GRAY : cv::COLOR_GRAY2BGR);
  }
  return image;
}

cv::Mat swap_red_and_blue(const cv::Mat& image) {
  if (image.channels() == 1) return image;
  cv::Mat swapped;
  cv::cvtColor(image, swapped, cv::COLOR_BGR2RGB);
  return swapped;
}

Picture to_picture(const cv::Mat& image) {
  const cv::Mat rgb = swap_red_and_blue(image);
  const nn::Shape shape{rgb.rows, rgb.cols, rgb.channels()};
  return {shape, std::vector(rgb.data, rgb.data + shape.size())};
}

class OpenCvImaging final : public Imaging {
 public:
  OpenCvImaging() {
    cv::setNumThreads(0);  // callers spread whole images over threads, and may fork
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  }

  [[nodiscard]] Picture decode(std::string_view file,
                               std::optional<nn::Shape> shape) const override {
    const Container container = inspect(file);
    if (container.width > kMaxImagePixels / std::max<std::int64_t>(container.height, 1)) {
      throw too_large();
    }
    if (container.format == Format::kPng) file = container.essentials;
    const int flags =
        container.format == Format::kJpeg ? jpeg_flags(container, shape) : cv::IMREAD_UNCHANGED;
    const cv::Mat image =
        upright(flatten(read_samples(file, flags), container), container.orientation);
    return to_picture(shape ? stretch(image, *shape) : image);
  }

  [[nodiscard]] Picture resize(const Picture& picture, nn::Shape shape) const override {
    cv::Mat image = cv::Mat(picture.pixels).reshape(picture.shape.channels, picture.shape.height);
    // Averaging by a whole factor is several times faster than by a fraction.
    while (image.cols >= 2 * shape.width && image.rows >= 2 * shape.height && image.cols % 2 == 0 &&
           image.rows % 2 == 0) {
      cv::resize(image, image, image.size() / 2, 0, 0, cv::INTER_AREA);
    }
    image = stretch(image, {shape.height, shape.width, picture.shape.channels});
    if (image.channels() != shape.channels) {
      cv::cvtColor(image, image, shape.channels == 1 ? cv::COLOR_RGB2GRAY : cv::COLOR_GRAY2RGB);
    }
    return {shape, std::vector(image.data, image.data + shape.size())};
  }

  [[nodiscard]] std::string encode(const Picture& picture,
                                   const std::string& extension) const override {
    const cv::Mat rgb =
        cv::Mat(picture.pixels).reshape(picture.shape.channels, picture.shape.height);
    std::vector<uchar> bytes;
    cv::imencode(extension, swap_red_and_blue(rgb), bytes);
    return {bytes.begin(), bytes.end()};
  }

  [[nodiscard]] Picture draw_letter(char letter, std::uint64_t seed) const override {
    constexpr int kFonts[] = {cv::FONT_HERSHEY_SIMPLEX, cv::FONT_HERSHEY_DUPLEX,
                              cv::FONT_HERSHEY_COMPLEX, cv::FONT_HERSHEY_TRIPLEX};
    constexpr int kCanvas = 2 * kLetterSide;
    constexpr float kMiddle = kCanvas / 2.0F;
    Random random(seed);
    const std::string text(1, letter);
    const int font = random.pick(kFonts);
    const int pen = random.between(3, 11);
    const double scale = random.uniform(2.6F, 4.0F);
    const cv::Size extent = cv::getTextSize(text, font, scale, 1, nullptr);
    cv::Mat ink = cv::Mat::zeros(kCanvas, kCanvas, CV_8U);
    cv::putText(ink, text, {(kCanvas - extent.width) / 2, (kCanvas + extent.height) / 2}, font,
                scale, 255, pen, cv::LINE_AA);

    cv::Matx23d pose = cv::getRotationMatrix2D_({kMiddle, kMiddle}, random.uniform(-15, 15), 1);
    const double slant = random.uniform(-0.15F, 0.15F);
    pose(0, 1) += slant;
    pose(0, 2) += random.uniform(-8, 8) - slant * kMiddle;
    pose(1, 2) += random.uniform(-8, 8);
    cv::warpAffine(ink.clone(), ink, pose, ink.size());

    Picture picture = to_picture(stretch(ink, {kLetterSide, kLetterSide, 1}));
    const float paper = random.uniform(215, 255);
    const float contrast = (paper - random.uniform(0, 70)) / 255;
    const float grain = random.uniform(0, 8);
    for (std::uint8_t& pixel : picture.pixels) {
      pixel = cv::saturate_cast<uchar>(paper - contrast * pixel + grain * random.normal());
    }
    return picture;
  }
};

}  // namespace
}  // namespace synapsex::data

const synapsex::data::Imaging* synapsex_imaging() {
  static const synapsex::data::OpenCvImaging imaging;
  return &imaging;
}
