#include "sw/vision/tracks_file.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace synapsex::vision {
namespace {

constexpr std::size_t kLongestNumber = 24;

char* put_whole(char* at, std::uint64_t value) {
  return std::to_chars(at, at + kLongestNumber, value).ptr;
}

/// `count` / `Unit`, without trailing zeros. Printing it as a float takes several times as long.
template <std::uint64_t Unit>
char* put_fixed(char* at, std::int64_t count) {
  if (count < 0) *at++ = '-';
  const std::uint64_t magnitude = std::abs(count);
  at = put_whole(at, magnitude / Unit);
  if (magnitude % Unit == 0) return at;
  char* const point = at;
  at = put_whole(at, Unit + magnitude % Unit);  // the leading 1 keeps the zeros after it
  *point = '.';
  while (at[-1] == '0') --at;
  return at;
}

template <std::uint64_t Unit>
char* put_box(char* at, const Box& box, TrackFormat format) {
  const auto count = [](float value) { return std::llrint(double{value} * Unit); };
  const bool mot = format == TrackFormat::kMot;
  const std::int64_t x = count(box.x1);
  const std::int64_t y = count(box.y1);
  const std::int64_t values[] = {x, y, count(box.x2) - (mot ? x : 0),
                                 count(box.y2) - (mot ? y : 0)};
  for (const std::int64_t value : values) {
    *at++ = mot ? ',' : ' ';
    at = put_fixed<Unit>(at, value);
  }
  return at;
}

}  // namespace

std::string format_tracks(std::span<const TrackedBox> boxes, TrackFormat format) {
  const bool mot = format == TrackFormat::kMot;
  const std::string_view ending = mot ? ",1,-1,-1,-1\n" : "\n";
  constexpr std::size_t kUsualLine = 64;
  std::string text;
  text.reserve(boxes.size() * kUsualLine);
  for (const TrackedBox& each : boxes) {
    char line[8 * kLongestNumber];
    char* at = put_whole(line, each.frame);
    *at++ = mot ? ',' : ' ';
    at = put_whole(at, each.id);
    const bool in_pixels = std::max(each.box.x2, each.box.y2) > 2;
    at =
        in_pixels ? put_box<1'000>(at, each.box, format) : put_box<1'000'000>(at, each.box, format);
    text.append(line, std::ranges::copy(ending, at).out);
  }
  return text;
}

}  // namespace synapsex::vision
