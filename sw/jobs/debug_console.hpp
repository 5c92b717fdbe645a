// The console of a debugged program. It keeps the input, so that a run can be repeated.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/engine.hpp"

namespace synapsex::jobs {

class DebugConsole {
 public:
  void type(std::string_view text);
  /// As in a terminal, one read gets the end, and the next waits again.
  void end_input() { input_.push_back(kEnd); }
  [[nodiscard]] bool can_read() const { return read_ < input_.size(); }
  /// The next byte, which is echoed, or -1.
  int read();
  void write(char byte);

  /// For a run from reset, which reads the same input again.
  void rewind();
  /// What has been read so far has had effects that cannot be taken back.
  void settle() { settled_ = read_; }
  /// Drops the unsettled lines that such a run has not begun to read, so that it asks for them
  /// anew.
  void forget_unread();
  /// A silent console with the same input, for another engine.
  [[nodiscard]] sim::Console repeater() const;

  /// The end of the transcript, or nothing if the last call gave the same. It is `brief` for a
  /// reader that has to keep up with a running program.
  std::optional<std::string> take_news(bool brief);

 private:
  static constexpr int kEnd = -1;

  std::vector<int> input_;
  std::size_t read_ = 0;
  std::size_t settled_ = 0;
  std::string transcript_;
  std::size_t column_ = 0;
  std::string shown_;
};

}  // namespace synapsex::jobs
