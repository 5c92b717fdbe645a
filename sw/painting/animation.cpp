#include "sw/painting/animation.hpp"

#include <zlib.h>

#include <new>

#include "models/base/bytes.hpp"

namespace synapsex::painting {
namespace {

using namespace std::string_literals;

constexpr std::uint32_t kHundredthsAFrame = 8;
constexpr std::uint32_t kHundredthsAtTheEnd = 200;

std::string words(std::initializer_list<std::uint32_t> values) {
  std::string bytes;
  for (const std::uint32_t value : values) {
    for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
  }
  return bytes;
}

std::string chunk(const char* type, const std::string& data) {
  const std::string body = type + data;
  const std::uint32_t sum = crc32_z(0, bytes_of(body).data(), body.size());
  return words({static_cast<std::uint32_t>(data.size())}) + body + words({sum});
}

std::string deflated(const Pixels& pixels, int side) {
  constexpr std::uint8_t kLessTheRowAbove = 2;
  const std::size_t row = static_cast<std::size_t>(side) * kChannels;
  Pixels filtered((row + 1) * side, kLessTheRowAbove);
  for (std::size_t first = 0, out = 1; first < pixels.size(); first += row, ++out) {
    for (std::size_t at = first; at < first + row; ++at) {
      filtered[out++] = pixels[at] - (first == 0 ? 0 : pixels[at - row]);
    }
  }
  uLongf size = compressBound(filtered.size());
  std::string bytes(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(bytes.data()), &size, filtered.data(), filtered.size(),
                Z_BEST_SPEED) != Z_OK) {
    throw std::bad_alloc();
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace

std::string animated_png(int side, int frames, const std::function<Pixels(int)>& frame,
                         int threads) {
  std::vector<std::string> images(frames);
  nn::Team(threads).each(frames, [&](int at) { images[at] = deflated(frame(at), side); });

  const std::uint32_t pixels = side;
  std::string file = "\x89PNG\r\n\x1A\n";
  file += chunk("IHDR", words({pixels, pixels}) + "\x08\x02\0\0\0"s);  // 8-bit RGB
  file += chunk("acTL", words({static_cast<std::uint32_t>(frames), 0}));
  file += chunk("IDAT", images.back());
  std::uint32_t sequence = 0;
  for (const std::string& image : images) {
    const std::uint32_t delay = &image == &images.back() ? kHundredthsAtTheEnd : kHundredthsAFrame;
    file += chunk("fcTL", words({sequence++, pixels, pixels, 0, 0, delay << 16 | 100}) + "\0\0"s);
    file += chunk("fdAT", words({sequence++}) + image);
  }
  return file + chunk("IEND", "");
}

}  // namespace synapsex::painting
