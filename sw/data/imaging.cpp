#include "sw/data/imaging.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

namespace synapsex::data {
namespace {

namespace fs = std::filesystem;

const Imaging& open_module() {
  // OpenCV reads its limit as it loads, and checks it before it allocates.
  setenv("OPENCV_IO_MAX_IMAGE_PIXELS", std::to_string(kMaxImagePixels).c_str(), 1);
  const fs::path built = SYNAPSEX_OPENCV_MODULE;
  const fs::path installed =
      fs::read_symlink("/proc/self/exe").parent_path() / "../lib" / built.filename();
  void* module = dlopen((fs::exists(installed) ? installed : built).c_str(), RTLD_LAZY);
  void* entry = module != nullptr ? dlsym(module, "synapsex_imaging") : nullptr;
  if (entry == nullptr) {
    throw std::runtime_error(fmt::format("cannot load the image codecs: {}", dlerror()));
  }
  return *reinterpret_cast<decltype(&synapsex_imaging)>(entry)();
}

}  // namespace

const Imaging& imaging() {
  static const Imaging& module = open_module();
  return module;
}

}  // namespace synapsex::data
