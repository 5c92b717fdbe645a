#include "sim/debug/tcp_connection.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <system_error>
#include <thread>

#include "models/base/error.hpp"

namespace synapsex::sim {
namespace {

constexpr int kPollMilliseconds = 100;
constexpr int kOn = 1;

}  // namespace

TcpConnection::Descriptor::Descriptor(int opened) : number(opened) {
  if (number < 0) throw std::system_error(errno, std::generic_category(), "the GDB connection");
}

TcpConnection::Descriptor::~Descriptor() { close(number); }

TcpConnection::TcpConnection(std::uint16_t port, const std::atomic<bool>* interrupt,
                             std::function<void(std::uint16_t port)> listening)
    : interrupt_(interrupt), listening_(std::move(listening)) {
  const int listener = listener_.emplace(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)).number;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &kOn, sizeof kOn);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener, 1) != 0) {
    throw InputError("cannot listen on port {}: {}; choose another, or 0 for any free port", port,
                     std::strerror(errno));
  }
}

bool TcpConnection::accept() {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(listener_->number, reinterpret_cast<sockaddr*>(&address), &size);
  listening_(ntohs(address.sin_port));
  if (!wait_for(listener_->number)) return false;
  client_.emplace(accept4(listener_->number, nullptr, nullptr, SOCK_CLOEXEC));
  listener_.reset();
  setsockopt(client_->number, IPPROTO_TCP, TCP_NODELAY, &kOn, sizeof kOn);
  return true;
}

bool TcpConnection::wait_for(int descriptor, int other) const {
  pollfd watched[] = {{descriptor, POLLIN}, {other, POLLIN}};
  while (interrupt_ == nullptr || !*interrupt_) {
    if (poll(watched, 2, kPollMilliseconds) > 0) return watched[1].revents == 0;
  }
  return false;
}

std::string TcpConnection::read() {
  char buffer[4096];
  const ssize_t count =
      wait_for(client_->number) ? recv(client_->number, buffer, sizeof buffer, 0) : 0;
  return count > 0 ? std::string(buffer, count) : "";
}

void TcpConnection::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(client_->number, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent <= 0) return;  // the next receive() finds the client gone
    bytes.remove_prefix(sent);
  }
}

void TcpConnection::watch_during(const Work& work) {
  std::atomic<bool> stop = false;
  const Descriptor finished(eventfd(0, EFD_CLOEXEC));
  const std::jthread watcher([&](const std::stop_token& token) {
    const std::stop_callback wake(token, [&] { eventfd_write(finished.number, 1); });
    while (!received_break() && wait_for(client_->number, finished.number) && read_more()) {
    }
    stop = true;
  });
  work(stop);
}

}  // namespace synapsex::sim
