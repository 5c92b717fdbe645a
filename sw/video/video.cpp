#include "sw/video/video.hpp"

#include <algorithm>

#include "models/base/error.hpp"
#include "models/base/module.hpp"
#include "models/base/text.hpp"

namespace synapsex::video {
namespace {

namespace fs = std::filesystem;

#ifndef SYNAPSEX_VIDEO_MODULE
#define SYNAPSEX_VIDEO_MODULE ""
#endif

template <typename Function>
Function* load(const char* symbol) {
  if (!available()) {
    throw InputError(
        "this SynapseX was built without video; install libavcodec-dev, libavformat-dev and "
        "libswscale-dev, and build again with -DSYNAPSEX_VIDEO=ON");
  }
  return reinterpret_cast<Function*>(load_symbol(SYNAPSEX_VIDEO_MODULE, symbol));
}

bool has_extension(const fs::path& file, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, lower_case(file.extension().string())) > 0;
}

}  // namespace

bool available() { return !std::string_view(SYNAPSEX_VIDEO_MODULE).empty(); }

bool is_video(const fs::path& file) {
  return has_extension(
      file, {".3gp", ".avi", ".flv", ".gif", ".h264", ".m2ts", ".m4v", ".mjpeg", ".mkv", ".mov",
             ".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".ts", ".webm", ".wmv", ".y4m"});
}

std::unique_ptr<Reader> open(const fs::path& file) {
  return std::unique_ptr<Reader>(load<decltype(synapsex_open_video)>("synapsex_open_video")(file));
}

std::unique_ptr<Writer> create(const fs::path& file, double frames_per_second) {
  if (!has_extension(file, {".mp4", ".mov", ".mkv", ".avi"})) {
    throw InputError("{}: a video's name must end in .mp4, .mov, .mkv or .avi", file.string());
  }
  return std::unique_ptr<Writer>(
      load<decltype(synapsex_create_video)>("synapsex_create_video")(file, frames_per_second));
}

}  // namespace synapsex::video
