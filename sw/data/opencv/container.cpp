#include "container.hpp"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <stdexcept>

namespace synapsex::data {
namespace {

using namespace std::string_view_literals;

constexpr auto kPngSignature = "\x89PNG\r\n\x1A\n"sv;
constexpr double kPngUnit = 100'000;
constexpr std::array kSrgbChromaticities{0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06};
constexpr auto kJpegProfileMark = "ICC_PROFILE\0"sv;
constexpr std::size_t kMaxProfileBytes = 16U << 20;  // about the most that JPEG can hold
constexpr std::uint32_t kOrientationTag = 274;
constexpr std::uint32_t kProfileTag = 34675;

std::string_view slice(std::string_view bytes, std::size_t at, std::size_t size) {
  if (at > bytes.size() || size > bytes.size() - at) {
    throw std::length_error("the file is cut short; copy it again");
  }
  return bytes.substr(at, size);
}

std::uint32_t number(std::string_view bytes, std::size_t at, int size, bool little_endian = false) {
  const std::string_view digits = slice(bytes, at, size);
  std::uint32_t value = 0;
  for (int i = 0; i < size; ++i) {
    value = value << 8 | static_cast<std::uint8_t>(digits[little_endian ? size - 1 - i : i]);
  }
  return value;
}

/// The value of a tag in the first directory of a TIFF file or of EXIF data, if it has units of
/// `unit_bytes`. Viewers pass over damaged tags, so such a value is empty.
std::string_view tiff_value(std::string_view tiff, std::uint32_t tag, std::size_t unit_bytes) try {
  const bool little = tiff.starts_with("II");
  const std::size_t directory = number(tiff, 4, 4, little);
  for (std::size_t i = 0; i < number(tiff, directory, 2, little); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (number(tiff, entry, 2, little) != tag) continue;
    const std::size_t size = number(tiff, entry + 4, 4, little) * unit_bytes;
    return slice(tiff, size <= 4 ? entry + 8 : number(tiff, entry + 8, 4, little), size);
  }
  return {};
} catch (const std::length_error&) {
  return {};
}

int exif_orientation(std::string_view exif) {
  if (exif.starts_with("Exif\0\0"sv)) exif.remove_prefix(6);
  const std::string_view value = tiff_value(exif, kOrientationTag, 2);
  return value.empty() ? 1 : static_cast<int>(number(value, 0, 2, exif.starts_with("II")));
}

/// An iCCP chunk is a name, a zero, a method and a zlib stream. Empty if it is damaged.
std::string png_profile(std::string_view chunk) {
  const std::string_view stream = chunk.substr(std::min(chunk.find('\0') + 2, chunk.size()));
  const auto room = std::make_unique_for_overwrite<Bytef[]>(kMaxProfileBytes);
  uLongf size = kMaxProfileBytes;
  const int status =
      uncompress(room.get(), &size, reinterpret_cast<const Bytef*>(stream.data()), stream.size());
  return status == Z_OK ? std::string(room.get(), room.get() + size) : "";
}

/// By the precedence that PNG defines. As in browsers, cHRM needs a gAMA.
ColourSpace png_colours(std::map<std::string_view, std::string_view> chunks) {
  if (chunks.contains("iCCP")) {
    if (std::string icc = png_profile(chunks["iCCP"]); !icc.empty()) return {std::move(icc)};
  }
  if (chunks.contains("sRGB") || chunks["gAMA"].size() != 4) return {};
  ColourSpace space{.gamma = number(chunks["gAMA"], 0, 4) / kPngUnit};
  if (const std::string_view points = chunks["cHRM"]; points.size() == 32) {
    std::array<double, 8> values{};
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = number(points, 4 * i, 4) / kPngUnit;
    const auto near = [](double a, double b) { return std::abs(a - b) < 0.001; };
    if (!std::ranges::equal(values, kSrgbChromaticities, near)) space.chromaticities = values;
  }
  // Encoders write 1/2.2 to stand for sRGB, as PNG advises. The margin is libpng's.
  const bool stands_for_srgb = !space.chromaticities && std::abs(*space.gamma * 2.2 - 1) < 0.05;
  return stands_for_srgb || space.gamma == 0 ? ColourSpace{} : space;
}

Container inspect_png(std::string_view file) {
  Container png{.format = Container::Format::kPng, .essentials = std::string(kPngSignature)};
  std::uint32_t depth = 8;
  std::map<std::string_view, std::string_view> colour_chunks;
  std::string_view type;
  for (std::size_t at = kPngSignature.size(); type != "IEND";) {
    type = slice(file, at + 4, 4);
    const std::string_view body = slice(file, at + 8, number(file, at, 4));
    if (type == "IHDR") {
      png.width = number(body, 0, 4);
      png.height = number(body, 4, 4);
      depth = number(body, 8, 1);
      png.grey = (number(body, 9, 1) & 2) == 0;
    } else if (type == "tRNS" && png.grey && depth > 0) {
      png.transparent_grey = number(body, 0, 2) * (depth < 8 ? 255 / ((1 << depth) - 1) : 1);
    } else if (type == "iCCP" || type == "sRGB" || type == "gAMA" || type == "cHRM") {
      colour_chunks.emplace(type, body);
    } else if (type == "eXIf") {
      png.orientation = exif_orientation(body);
    }
    const bool critical = (type[0] & 0x20) == 0;
    if (critical || type == "tRNS") png.essentials += slice(file, at, body.size() + 12);
    at += body.size() + 12;
  }
  png.colours = png_colours(std::move(colour_chunks));
  return png;
}

/// Walks to the end marker, because libjpeg pads a cut file and reports success.
Container inspect_jpeg(std::string_view file) {
  Container jpeg{.format = Container::Format::kJpeg};
  std::map<std::uint32_t, std::string_view> profile_parts;
  for (std::size_t at = 2;;) {
    at = std::min(file.find('\xFF', at), file.size()) + 1;
    const std::uint32_t marker = number(file, at, 1);
    if (marker == 0xD9) break;
    const bool has_length = marker >= 0xC0 && marker != 0xFF && (marker < 0xD0 || marker > 0xD8);
    if (!has_length) continue;
    const bool starts_frame = marker <= 0xCF && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
    if (starts_frame) {
      jpeg.height = number(file, at + 4, 2);
      jpeg.width = number(file, at + 6, 2);
      jpeg.grey = number(file, at + 8, 1) == 1;
    }
    const std::string_view segment = slice(file, at + 1, number(file, at + 1, 2));
    // After the length and the mark come this part's number and the count of parts.
    constexpr std::size_t kPartAt = 2 + kJpegProfileMark.size();
    if (marker == 0xE2 && segment.size() > kPartAt + 2 &&
        segment.substr(2).starts_with(kJpegProfileMark)) {
      profile_parts.emplace(number(segment, kPartAt, 1), segment.substr(kPartAt + 2));
    }
    at += 1 + segment.size();
  }
  for (const auto& [place, part] : profile_parts) jpeg.colours.icc += part;
  return jpeg;
}

Container inspect_webp(std::string_view file) {
  Container webp;
  file = slice(file, 0, std::size_t{8} + number(file, 4, 4, true));
  for (std::size_t at = 12; at + 8 <= file.size();) {
    const std::string_view body = slice(file, at + 8, number(file, at + 4, 4, true));
    if (file.substr(at, 4) == "EXIF") webp.orientation = exif_orientation(body);
    if (file.substr(at, 4) == "ICCP") webp.colours.icc = body;
    at += 8 + body.size() + body.size() % 2;
  }
  return webp;
}

}  // namespace

Container inspect(std::string_view file) {
  const auto has = [&](std::size_t at, std::string_view text) {
    return file.size() >= at && file.substr(at).starts_with(text);
  };
  if (file.empty()) throw std::runtime_error("the file is empty");
  if (has(0, kPngSignature)) return inspect_png(file);
  if (has(0, "\xFF\xD8\xFF")) return inspect_jpeg(file);
  if (has(0, "RIFF") && has(8, "WEBP")) return inspect_webp(file);
  if (has(0, "II*\0"sv) || has(0, "MM\0*"sv)) {
    return {.format = Container::Format::kTiff,
            .colours = {std::string(tiff_value(file, kProfileTag, 1))}};
  }
  if (has(0, "GIF8") || has(4, "ftyp")) {
    throw std::runtime_error("GIF, HEIC and AVIF are not supported; convert it to PNG or JPEG");
  }
  return {};
}

}  // namespace synapsex::data
