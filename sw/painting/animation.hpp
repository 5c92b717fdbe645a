#pragma once

#include <functional>
#include <string>

#include "sw/painting/painting.hpp"

namespace synapsex::painting {

/// An animated PNG of square frames, which loops and lingers on the last. A viewer that cannot
/// animate shows that one. Several threads call `frame` at once.
std::string animated_png(int side, int frames, const std::function<Pixels(int)>& frame,
                         int threads);

}  // namespace synapsex::painting
