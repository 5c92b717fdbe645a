// What a viewer reads from an image file and OpenCV does not report.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace synapsex::data {

/// What a file says of its colours: a profile, or else a PNG's numbers. All are empty for sRGB.
struct ColourSpace {
  std::string icc;
  std::optional<double> gamma;  ///< stored value = light ^ gamma
  /// x and y of white, red, green and blue; only with `gamma`
  std::optional<std::array<double, 8>> chromaticities;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that a comparison is made with
  auto operator<=>(const ColourSpace&) const = default;
};

struct Container {
  enum class Format { kOther, kJpeg, kPng, kTiff } format = Format::kOther;
  std::int64_t width = 0;  ///< as stored; known for JPEG and PNG
  std::int64_t height = 0;
  int orientation = 1;  ///< EXIF's 1 to 8, where OpenCV does not apply it
  bool grey = false;    ///< as stored, even where OpenCV gives three channels; for JPEG and PNG
  ColourSpace colours;
  std::optional<int> transparent_grey;  ///< PNG: on the scale of the decoded samples
  /// PNG: the file with only the chunks that make up its pixels. libpng prints warnings about the
  /// others, such as the faulty sRGB profile that many editors write.
  std::string essentials;
};

/// Throws std::runtime_error for a file that is cut short or in a format that we lack.
Container inspect(std::string_view file);

}  // namespace synapsex::data
