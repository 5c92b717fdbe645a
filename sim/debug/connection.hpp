// The packets of GDB's remote protocol, over any stream of bytes.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace synapsex::sim {

inline constexpr std::size_t kMaxPacketBytes = 0x4000;

class Connection {
 public:
  using Work = std::function<void(const std::atomic<bool>& stop)>;

  virtual ~Connection() = default;

  /// Waits for one client. False if interrupted.
  virtual bool accept() = 0;
  /// Runs `work`, and sets the flag that it is given if the client sends Ctrl-C or goes away.
  virtual void watch_during(const Work& work) = 0;

  /// The next sound packet; nothing once the client has gone.
  std::optional<std::string> receive();
  void send(std::string_view payload);
  void stop_acknowledging() { acknowledges_ = false; }

 protected:
  /// Waits for some bytes. Empty once the client has gone.
  virtual std::string read() = 0;
  virtual void write(std::string_view bytes) = 0;

  /// False if the client has gone, or has sent far more than a packet.
  bool read_more();
  [[nodiscard]] bool received_break() const;

 private:
  std::string received_;
  std::string last_sent_;
  bool acknowledges_ = true;
};

}  // namespace synapsex::sim
