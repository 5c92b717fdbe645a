// What we read from an image file ourselves: its size, orientation and colours. Other projects'
// libraries decode the pixels.
#include <zlib.h>

#include "models/base/error.hpp"
#include "sw/data/opencv/container.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace synapsex::fuzz {
namespace {

using namespace std::string_literals;

const std::string kProfile = "a profile";
/// Upside down, with a profile of five bytes.
const std::string kTiff =
    "MM\0*\0\0\0\x08\0\x02"
    "\x01\x12\0\x03\0\0\0\x01\0\x03\0\0"
    "\x87\x73\0\x07\0\0\0\x05\0\0\0\x22"
    "tones"s;

std::string padded(char low_byte) { return "\0\0\0"s + low_byte; }

std::string png(const std::string& type, const std::string& body) {
  const auto chunk = [](const std::string& name, const std::string& bytes) {
    return padded(static_cast<char>(bytes.size())) + name + bytes + "crc.";
  };
  return "\x89PNG\r\n\x1A\n" + chunk("IHDR", padded(3) + padded(2) + "\x04\0\0\0\0"s) +
         chunk(type, body) + chunk("gAMA", "\0\x01\x86\xA0"s) + chunk("tRNS", "\0\x01"s) +
         chunk("eXIf", kTiff) + chunk("IDAT", "pixels") + chunk("IEND", "");
}

std::string deflated(const std::string& text) {
  std::vector<Bytef> stream(compressBound(text.size()));
  uLongf size = stream.size();
  compress(stream.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return {stream.data(), stream.data() + size};
}

std::string jpeg_segment(char marker, const std::string& body) {
  return std::string{'\xFF', marker, 0, static_cast<char>(body.size() + 2)} + body;
}

std::string riff_chunk(const std::string& name, const std::string& body) {
  return name + static_cast<char>(body.size()) + "\0\0\0"s + body +
         std::string(body.size() % 2, '\0');
}

data::Container inspected(std::string_view file) try {
  return data::inspect(file);
} catch (const std::length_error& error) {
  throw InputError("{}", error.what());
} catch (const std::runtime_error& error) {
  throw InputError("{}", error.what());
}

}  // namespace

std::vector<std::string> seeds() {
  std::vector files{
      png("iCCP", "name\0\0"s + deflated(kProfile)), png("cHRM", std::string(32, '\1')), kTiff,
      "\xFF\xD8" + jpeg_segment('\xE2', "ICC_PROFILE\0\x01\x01"s + kProfile) +
          jpeg_segment('\xC0', "\x08\0\x02\0\x03\x01"s) + "\xFF\0\xFF\xD9"s,
      riff_chunk("RIFF", "WEBP" + riff_chunk("ICCP", kProfile) + riff_chunk("EXIF", kTiff))};
  for (const std::string& file : files) {
    require(inspected(file).colours != data::ColourSpace{}, "each seed describes its colours");
  }
  return files;
}

void test(std::string_view input) {
  const data::Container file = inspected(input);
  if (file.format != data::Container::Format::kPng) return;
  require_no_refusal("a PNG's essentials are a PNG of its size", [&] {
    const data::Container bare = inspected(file.essentials);
    return bare.width == file.width && bare.height == file.height;
  });
}

void mutate(std::string& input, Random& random) {
  input[random.below(input.size())] = static_cast<char>(edge_number(random));
}

}  // namespace synapsex::fuzz
