// The packets of GDB's remote protocol, over TCP on the loopback interface.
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
  /// Listens on 127.0.0.1 alone; port 0 takes any free one. Throws InputError if it cannot.
  /// `interrupt`, which may be null, ends every wait.
  Connection(std::uint16_t port, const std::atomic<bool>* interrupt);

  [[nodiscard]] std::uint16_t port() const;
  /// Waits for one client, and listens no more. False if interrupted.
  bool accept();

  /// The next sound packet; nothing once the client has gone.
  std::optional<std::string> receive();
  void send(std::string_view payload);
  void stop_acknowledging() { acknowledges_ = false; }

  /// Runs `work`, and sets the flag that it is given if the client sends Ctrl-C or goes away.
  void watch_during(const std::function<void(const std::atomic<bool>&)>& work);

 private:
  class Descriptor {
   public:
    explicit Descriptor(int number);
    ~Descriptor();
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    const int number;
  };

  /// True when `descriptor` can be read; false after an interrupt, or when `other` can be read.
  [[nodiscard]] bool wait_for(int descriptor, int other = -1) const;
  bool read_more();
  void write(std::string_view bytes);

  const std::atomic<bool>* interrupt_;
  std::optional<Descriptor> listener_;
  std::optional<Descriptor> client_;
  std::string received_;
  std::string last_sent_;
  bool acknowledges_ = true;
};

}  // namespace synapsex::sim
