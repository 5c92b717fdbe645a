#include "sim/debug/connection.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <numeric>

namespace synapsex::sim {
namespace {

constexpr char kBreak = '\x03';

std::string checksum(std::string_view payload) {
  return fmt::format("{:02x}", std::accumulate(payload.begin(), payload.end(), 0U) & 0xFF);
}

}  // namespace

bool Connection::read_more() {
  const std::string bytes = read();
  received_ += bytes;
  return !bytes.empty() && received_.size() <= 4 * kMaxPacketBytes;
}

bool Connection::received_break() const { return received_.find(kBreak) != std::string::npos; }

std::optional<std::string> Connection::receive() {
  for (;;) {
    const std::size_t start = std::min(received_.find('$'), received_.size());
    if (received_.find('-') < start) write(last_sent_);
    received_.erase(0, start);
    const std::size_t end = received_.find('#');
    if (end == std::string::npos || end + 3 > received_.size()) {
      if (!read_more()) return std::nullopt;
      continue;
    }
    std::string payload = received_.substr(1, end - 1);
    const bool sound = strncasecmp(&received_[end + 1], checksum(payload).c_str(), 2) == 0;
    received_.erase(0, end + 3);
    if (acknowledges_) write(sound ? "+" : "-");
    if (sound) return payload;
  }
}

void Connection::send(std::string_view payload) {
  std::string escaped;
  for (const char c : payload) {
    const bool special = c == '$' || c == '#' || c == '}' || c == '*';
    if (special) escaped += '}';
    escaped += special ? static_cast<char>(c ^ 0x20) : c;
  }
  write(last_sent_ = fmt::format("${}#{}", escaped, checksum(escaped)));
}

}  // namespace synapsex::sim
