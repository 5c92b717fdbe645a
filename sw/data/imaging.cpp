#include "sw/data/imaging.hpp"

#include <cstdlib>

#include "models/base/module.hpp"

namespace synapsex::data {
namespace {

const Imaging& open_module() {
  // OpenCV reads its limit as it loads, and checks it before it allocates.
  setenv("OPENCV_IO_MAX_IMAGE_PIXELS", std::to_string(kMaxImagePixels).c_str(), 1);
  return *reinterpret_cast<decltype(&synapsex_imaging)>(
      load_symbol(SYNAPSEX_OPENCV_MODULE, "synapsex_imaging"))();
}

}  // namespace

const Imaging& imaging() {
  static const Imaging& module = open_module();
  return module;
}

}  // namespace synapsex::data
