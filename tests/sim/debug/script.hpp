// A GDB client whose every byte is known beforehand.
#pragma once

#include <fmt/core.h>

#include <numeric>
#include <vector>

#include "sim/debug/connection.hpp"

namespace synapsex::testing {

inline std::string checksum(std::string_view payload) {
  return fmt::format("{:02x}", std::accumulate(payload.begin(), payload.end(), 0U) & 0xFF);
}

inline std::string packet(std::string_view payload) {
  return fmt::format("${}#{}", payload, checksum(payload));
}

/// Hands the bytes over in uneven pieces, as a socket may.
class Script final : public sim::Connection {
 public:
  explicit Script(std::string_view bytes) : rest_(bytes) {}
  bool accept() override { return true; }
  void watch_during(const Work& work) override { work(received_break()); }

  /// Each is a packet or an acknowledgement.
  std::vector<std::string> answers;

 private:
  std::string read() override {
    const std::string_view piece = rest_.substr(0, 1 + rest_.size() % 61 + rest_.size() / 16 % 64);
    rest_.remove_prefix(piece.size());
    return std::string(piece);
  }
  void write(std::string_view bytes) override { answers.emplace_back(bytes); }

  std::string_view rest_;
};

}  // namespace synapsex::testing
