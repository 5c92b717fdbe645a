// Which column of a detections file holds what.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace synapsex::vision {

struct TrackColumns {
  static constexpr int kAbsent = -1;
  static constexpr std::string_view kNames =
      "frame, then x1,y1,x2,y2 or x,y,w,h or cx,cy,w,h, and optionally score";

  enum class Form { kCorners, kCornerAndSize, kCentreAndSize };

  Form form = Form::kCorners;
  int frame = 0;
  std::array<int, 4> box{1, 2, 3, 4};
  int score = 5;  ///< a row may end before it

  static TrackColumns mot_challenge() { return {Form::kCornerAndSize, 0, {2, 3, 4, 5}, 6}; }
  /// Nothing unless the names include a frame and a whole box. Other names are ignored.
  static std::optional<TrackColumns> from_names(std::span<const std::string_view> names);
  /// From the first rows of a file without a header. Nothing if they can be read in two ways.
  static std::optional<TrackColumns> from_rows(std::span<const std::vector<double>> rows);

  /// The fewest that a row can have.
  [[nodiscard]] int needed() const;
};

}  // namespace synapsex::vision
