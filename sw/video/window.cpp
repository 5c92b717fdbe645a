#include "sw/video/window.hpp"

#include "models/base/error.hpp"
#include "models/base/module.hpp"

namespace synapsex::video {

std::unique_ptr<Window> open_window([[maybe_unused]] const std::string& title) {
#ifdef SYNAPSEX_WINDOW_MODULE
  std::unique_ptr<Window> window(reinterpret_cast<decltype(&synapsex_open_window)>(
      load_symbol(SYNAPSEX_WINDOW_MODULE, "synapsex_open_window"))(title));
  if (window) return window;
  throw InputError("there is no display to open a window on; set DISPLAY, or leave out --show");
#else
  throw InputError(
      "this SynapseX was built without Qt, which a window needs; install qt6-base-dev and build "
      "again, or leave out --show");
#endif
}

}  // namespace synapsex::video
