#pragma once

#include "sim/debug/connection.hpp"

namespace synapsex::sim {

/// Serves one client on the loopback interface.
class TcpConnection final : public Connection {
 public:
  /// Listens on 127.0.0.1 alone; port 0 takes any free one. Throws InputError if it cannot.
  /// `interrupt`, which may be null, ends every wait. `listening` hears the port when a client is
  /// first awaited.
  TcpConnection(std::uint16_t port, const std::atomic<bool>* interrupt,
                std::function<void(std::uint16_t port)> listening);

  bool accept() override;
  void watch_during(const Work& work) override;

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
  std::string read() override;
  void write(std::string_view bytes) override;

  const std::atomic<bool>* interrupt_;
  std::function<void(std::uint16_t port)> listening_;
  std::optional<Descriptor> listener_;
  std::optional<Descriptor> client_;
};

}  // namespace synapsex::sim
