#include "sw/data/drawing.hpp"

#include "models/base/module.hpp"

namespace synapsex::data {

void annotate(Picture& picture, std::span<const Annotation> annotations) {
  static const auto draw = [] {
    imaging();  // sets OpenCV's limits before it loads
    return reinterpret_cast<decltype(&annotate)>(
        load_symbol(SYNAPSEX_OPENCV_MODULE, "synapsex_annotate"));
  }();
  draw(picture, annotations);
}

}  // namespace synapsex::data
