#include "container.hpp"

#include <stdexcept>

namespace synapsex::data {
namespace {

using namespace std::string_view_literals;

constexpr auto kPngSignature = "\x89PNG\r\n\x1A\n"sv;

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

/// Tag 274 of the first TIFF directory. Viewers show an image with damaged EXIF data as it is.
int exif_orientation(std::string_view exif) try {
  if (exif.starts_with("Exif\0\0"sv)) exif.remove_prefix(6);
  const bool little = exif.starts_with("II");
  const std::size_t directory = number(exif, 4, 4, little);
  for (std::size_t i = 0; i < number(exif, directory, 2, little); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (number(exif, entry, 2, little) == 274) return number(exif, entry + 8, 2, little);
  }
  return 1;
} catch (const std::length_error&) {
  return 1;
}

Container inspect_png(std::string_view file) {
  Container png{.format = Container::Format::kPng, .essentials = std::string(kPngSignature)};
  std::uint32_t depth = 8;
  bool grey = false;
  bool colour_managed = false;  // these chunks take precedence over gAMA
  std::string_view type;
  for (std::size_t at = kPngSignature.size(); type != "IEND";) {
    type = slice(file, at + 4, 4);
    const std::string_view body = slice(file, at + 8, number(file, at, 4));
    if (type == "IHDR") {
      png.width = number(body, 0, 4);
      png.height = number(body, 4, 4);
      depth = number(body, 8, 1);
      grey = number(body, 9, 1) == 0;
    } else if (type == "tRNS" && grey && depth > 0) {
      png.transparent_grey = number(body, 0, 2) * (depth < 8 ? 255 / ((1 << depth) - 1) : 1);
    } else if (type == "gAMA" && number(body, 0, 4) > 0) {
      png.gamma = number(body, 0, 4) / 1e5;
    } else if (type == "eXIf") {
      png.orientation = exif_orientation(body);
    }
    colour_managed |= type == "sRGB" || type == "iCCP";
    const bool critical = (type[0] & 0x20) == 0;
    if (critical || type == "tRNS") png.essentials += slice(file, at, body.size() + 12);
    at += body.size() + 12;
  }
  if (colour_managed) png.gamma.reset();
  return png;
}

/// Walks to the end marker, because libjpeg pads a cut file and reports success.
Container inspect_jpeg(std::string_view file) {
  Container jpeg{.format = Container::Format::kJpeg};
  for (std::size_t at = 2;;) {
    at = std::min(file.find('\xFF', at), file.size()) + 1;
    const std::uint32_t marker = number(file, at, 1);
    if (marker == 0xD9) return jpeg;
    const bool has_length = marker >= 0xC0 && marker != 0xFF && (marker < 0xD0 || marker > 0xD8);
    if (!has_length) continue;
    const bool starts_frame = marker <= 0xCF && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
    if (starts_frame) {
      jpeg.height = number(file, at + 4, 2);
      jpeg.width = number(file, at + 6, 2);
    }
    at += 1 + number(file, at + 1, 2);
  }
}

Container inspect_webp(std::string_view file) {
  Container webp;
  file = slice(file, 0, std::size_t{8} + number(file, 4, 4, true));
  for (std::size_t at = 12; at + 8 <= file.size();) {
    const std::string_view body = slice(file, at + 8, number(file, at + 4, 4, true));
    if (file.substr(at, 4) == "EXIF") webp.orientation = exif_orientation(body);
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
  if (has(0, "II*\0"sv) || has(0, "MM\0*"sv)) return {.format = Container::Format::kTiff};
  if (has(0, "GIF8") || has(4, "ftyp")) {
    throw std::runtime_error("GIF, HEIC and AVIF are not supported; convert it to PNG or JPEG");
  }
  return {};
}

}  // namespace synapsex::data
