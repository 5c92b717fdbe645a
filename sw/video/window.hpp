// A window that plays pictures. Qt lives in a module that is opened on first use.
#pragma once

#include <memory>
#include <string>

#include "sw/data/imaging.hpp"

namespace synapsex::video {

class Window {
 public:
  virtual ~Window() = default;
  /// Waits until the last picture has had its time, and then shows this RGB one for at least
  /// `seconds`. False once the user has closed the window, which Q and Escape do too.
  virtual bool show(const data::Picture& picture, double seconds) = 0;
};

/// One at a time, on the main thread of a program that has no other use for Qt. It appears with
/// its first picture. Throws InputError if there is no display, or the build has no Qt.
std::unique_ptr<Window> open_window(const std::string& title);

}  // namespace synapsex::video

/// Null if there is no display.
extern "C" synapsex::video::Window* synapsex_open_window(const std::string& title);
