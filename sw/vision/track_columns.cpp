#include "sw/vision/track_columns.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "models/base/text.hpp"

namespace synapsex::vision {

std::optional<TrackColumns> TrackColumns::from_names(std::span<const std::string_view> names) {
  std::vector<std::string> keys;
  for (const std::string_view name : names) {
    std::erase_if(keys.emplace_back(lower_case(name)),
                  [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  }
  // The first wins: MOTChallenge's header ends with the x, y and z of the world.
  const auto find = [&](std::initializer_list<std::string_view> spellings) {
    const auto found = std::ranges::find_first_of(keys, spellings);
    return found == keys.end() ? kAbsent : static_cast<int>(found - keys.begin());
  };
  const int frame = find({"frame", "frameid", "frameidx", "frameindex", "frameno", "framenumber"});
  const int score = find({"score", "conf", "confidence"});
  const int left = find({"x1", "xmin", "left", "bbleft", "x"});
  const int top = find({"y1", "ymin", "top", "bbtop", "y"});
  const int width = find({"w", "width", "bbwidth"});
  const int height = find({"h", "height", "bbheight"});
  const TrackColumns readings[] = {
      {Form::kCorners,
       frame,
       {left, top, find({"x2", "xmax", "right"}), find({"y2", "ymax", "bottom"})},
       score},
      {Form::kCentreAndSize,
       frame,
       {find({"cx", "xc", "xcenter", "xcentre"}), find({"cy", "yc", "ycenter", "ycentre"}), width,
        height},
       score},
      {Form::kCornerAndSize, frame, {left, top, width, height}, score}};
  for (const TrackColumns& reading : readings) {
    if (frame != kAbsent && std::ranges::min(reading.box) != kAbsent) return reading;
  }
  return std::nullopt;
}

std::optional<TrackColumns> TrackColumns::from_rows(std::span<const std::vector<double>> rows) {
  using Row = std::vector<double>;
  const std::size_t count = rows.front().size();
  // A row of another length is an error that the reader reports with its line.
  const auto all = [&](auto holds) {
    return std::ranges::all_of(rows,
                               [&](const Row& row) { return row.size() != count || holds(row); });
  };
  if (count < 6) return TrackColumns{};
  const bool has_ids = all([](const Row& row) { return row[1] == std::floor(row[1]); });
  const bool has_fractions_for_scores = all([](const Row& row) { return row[5] <= 1; });
  if (all([](const Row& row) { return row[1] == -1; }) &&
      (count > 6 || !has_fractions_for_scores)) {
    return mot_challenge();
  }
  if (count == 6) {
    const bool could_be_tracks = has_ids && !has_fractions_for_scores && all([](const Row& row) {
                                   return row[4] > row[2] && row[5] > row[3];
                                 });
    return could_be_tracks ? std::nullopt : std::optional(TrackColumns{});
  }
  // MOTChallenge's files have nine or ten columns.
  if (has_ids && count >= 9 && count <= 10 && !has_fractions_for_scores) return mot_challenge();
  return std::nullopt;
}

int TrackColumns::needed() const { return std::max(frame, std::ranges::max(box)) + 1; }

}  // namespace synapsex::vision
