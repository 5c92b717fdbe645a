#include "sw/data/drawing.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace synapsex::data {
namespace {

constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
/// Light enough for black text.
constexpr std::uint32_t kPalette[] = {0x4CD964, 0xFF6B6B, 0x4DB8FF, 0xFFD43B, 0xE07BFF, 0x38E8D8,
                                      0xFF9F43, 0xA5A0FF, 0xC4F04A, 0xFF9EC7, 0xC9A878, 0xD8E4EC};

cv::Scalar colour_of(const Annotation& annotation) {
  const std::uint32_t rgb = kPalette[annotation.colour % std::size(kPalette)];
  return cv::Vec3d(rgb >> 16, rgb >> 8 & 0xFF, rgb & 0xFF);
}

/// The part that is inside the picture.
cv::Rect outline_of(const Annotation& box, cv::Size size) {
  const auto inside = [](float value, int side) {
    return cvRound(std::fmin(std::fmax(value, 0.0F), static_cast<float>(side)));
  };
  return {cv::Point(inside(box.x1, size.width), inside(box.y1, size.height)),
          cv::Point(inside(box.x2, size.width), inside(box.y2, size.height))};
}

/// Above the box, or inside it at the top of the picture.
void draw_label(cv::Mat& canvas, const Annotation& annotation, cv::Point corner, double scale) {
  const int pen = std::max(1, cvRound(1.5 * scale));
  int descent = 0;
  const cv::Size text = cv::getTextSize(annotation.label, kFont, scale, pen, &descent);
  const cv::Size tag(text.width + 2 * pen, text.height + descent + pen);
  corner.x = std::max(0, std::min(corner.x, canvas.cols - tag.width));
  if (corner.y >= tag.height) corner.y -= tag.height;
  cv::rectangle(canvas, cv::Rect(corner, tag), colour_of(annotation), cv::FILLED);
  cv::putText(canvas, annotation.label, corner + cv::Point(pen, text.height + pen), kFont, scale,
              cv::Scalar::all(0), pen, cv::LINE_AA);
}

void make_colour(Picture& picture) {
  if (picture.shape.channels != 1) return;
  std::vector<std::uint8_t> rgb(3 * picture.pixels.size());
  for (std::size_t at = 0; at < rgb.size(); ++at) rgb[at] = picture.pixels[at / 3];
  picture.pixels = std::move(rgb);
  picture.shape.channels = 3;
}

}  // namespace

extern "C" void synapsex_annotate(Picture& picture, std::span<const Annotation> annotations) {
  make_colour(picture);
  cv::Mat canvas(picture.shape.height, picture.shape.width, CV_8UC3, picture.pixels.data());
  const double side = std::sqrt(static_cast<double>(canvas.total()));
  const int pen = std::max(1, cvRound(side / 300));
  for (const Annotation& annotation : annotations) {
    cv::rectangle(canvas, outline_of(annotation, canvas.size()), colour_of(annotation), pen);
  }
  // Labels come last, so that no line crosses one.
  for (const Annotation& annotation : annotations) {
    const cv::Rect outline = outline_of(annotation, canvas.size());
    if (annotation.label.empty() || outline.empty()) continue;
    draw_label(canvas, annotation, outline.tl(), std::max(0.35, side / 1400));
  }
}

}  // namespace synapsex::data
