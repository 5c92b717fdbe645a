#include "sw/jobs/debug_console.hpp"

#include <algorithm>

namespace synapsex::jobs {
namespace {

struct Extent {
  std::size_t lines;
  std::size_t bytes;
};

constexpr Extent kKept{5000, 256 << 10};
constexpr Extent kBrief{60, 4 << 10};
/// Text widgets take long to lay out a longer line.
constexpr std::size_t kLongestLine = 1000;

std::string_view tail(std::string_view text, Extent extent) {
  std::size_t start = text.size();
  for (std::size_t lines = 0; lines < extent.lines && text.size() - start < extent.bytes; ++lines) {
    start = start == 0 ? std::string_view::npos : text.rfind('\n', start - 1);
    if (start == std::string_view::npos) return text;
  }
  return text.substr(start + 1);
}

}  // namespace

void DebugConsole::type(std::string_view text) {
  for (const unsigned char byte : text) input_.push_back(byte);
}

int DebugConsole::read() {
  const int next = can_read() ? input_[read_++] : kEnd;
  if (next != kEnd) write(static_cast<char>(next));
  return next;
}

void DebugConsole::write(char byte) {
  const bool inside_character = (byte & 0xC0) == 0x80 && column_ < kLongestLine + 3;
  if (column_ >= kLongestLine && byte != '\n' && !inside_character) write('\n');
  transcript_ += byte;
  column_ = byte == '\n' ? 0 : column_ + 1;
  if (transcript_.size() > 4 * kKept.bytes) transcript_.erase(0, 2 * kKept.bytes);
}

void DebugConsole::rewind() {
  transcript_.clear();
  read_ = column_ = 0;
}

void DebugConsole::forget_unread() {
  const auto within_line = [this](std::size_t at) {
    return at > 0 && at < input_.size() && input_[at - 1] != '\n' && input_[at - 1] != kEnd;
  };
  std::size_t kept = std::max(read_, settled_);
  while (within_line(kept)) ++kept;
  input_.resize(kept);
}

sim::Console DebugConsole::repeater() const {
  DebugConsole copy = *this;
  copy.rewind();
  return {.read = [copy]() mutable { return copy.read(); }};
}

std::optional<std::string> DebugConsole::take_news(bool brief) {
  const std::string_view end = tail(transcript_, brief ? kBrief : kKept);
  if (end == shown_) return std::nullopt;
  return shown_ = end;
}

}  // namespace synapsex::jobs
