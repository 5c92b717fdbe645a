// The text that `track` reads. docs/tracking.md describes it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sw/vision/tracks.hpp"

namespace synapsex::vision {

inline constexpr std::uintmax_t kMaxDetectionsFileBytes = std::uintmax_t{4} << 30;
inline constexpr double kMaxCoordinate = 1e7;
inline constexpr std::size_t kMaxColumns = 10'000;

/// Plain or MOTChallenge, in the file's order. `columns`, such as "frame,x,y,w,h", overrides the
/// header. A box without a score gets the file's highest, or 1. Throws InputError with `name` and
/// the line.
std::vector<Sighting> parse_detections(std::string_view text, std::string_view name,
                                       std::string_view columns = {});

}  // namespace synapsex::vision
