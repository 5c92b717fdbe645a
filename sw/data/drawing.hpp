#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "sw/data/imaging.hpp"

namespace synapsex::data {

/// A box to draw, in pixels. It may reach past the picture's edge.
struct Annotation {
  float x1 = 0;
  float y1 = 0;
  float x2 = 0;
  float y2 = 0;
  std::string label;       ///< the font has ASCII only; other characters show as '?'
  std::size_t colour = 0;  ///< a class or an id: neighbouring numbers get distinct colours
};

/// A grey picture becomes RGB. Lines and text grow with the picture. Threads as for `imaging()`.
void annotate(Picture& picture, std::span<const Annotation> annotations);

}  // namespace synapsex::data
