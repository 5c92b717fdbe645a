#pragma once

#include <span>
#include <string>

#include "sw/vision/tracks.hpp"

namespace synapsex::vision {

enum class TrackFormat {
  kPlain,  ///< frame id x1 y1 x2 y2
  kMot,    ///< frame,id,x,y,w,h,1,-1,-1,-1
};

/// Three decimals at most, or six for a box in fractions of the picture.
std::string format_tracks(std::span<const TrackedBox> boxes, TrackFormat format);

}  // namespace synapsex::vision
