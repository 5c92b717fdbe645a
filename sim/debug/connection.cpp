#include "sim/debug/connection.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <numeric>
#include <system_error>
#include <thread>

#include "models/base/error.hpp"

namespace synapsex::sim {
namespace {

constexpr int kPollMilliseconds = 100;
constexpr char kBreak = '\x03';
constexpr int kOn = 1;

std::string checksum(std::string_view payload) {
  return fmt::format("{:02x}", std::accumulate(payload.begin(), payload.end(), 0U) & 0xFF);
}

}  // namespace

Connection::Descriptor::Descriptor(int opened) : number(opened) {
  if (number < 0) throw std::system_error(errno, std::generic_category(), "the GDB connection");
}

Connection::Descriptor::~Descriptor() { close(number); }

Connection::Connection(std::uint16_t port, const std::atomic<bool>* interrupt)
    : interrupt_(interrupt) {
  const int listener = listener_.emplace(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)).number;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &kOn, sizeof kOn);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener, 1) != 0) {
    throw InputError("cannot listen on port {}: {}; choose another, or 0 for any free port", port,
                     std::strerror(errno));
  }
}

std::uint16_t Connection::port() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(listener_->number, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

bool Connection::accept() {
  if (!wait_for(listener_->number)) return false;
  client_.emplace(accept4(listener_->number, nullptr, nullptr, SOCK_CLOEXEC));
  listener_.reset();
  setsockopt(client_->number, IPPROTO_TCP, TCP_NODELAY, &kOn, sizeof kOn);
  return true;
}

bool Connection::wait_for(int descriptor, int other) const {
  pollfd watched[] = {{descriptor, POLLIN}, {other, POLLIN}};
  while (interrupt_ == nullptr || !*interrupt_) {
    if (poll(watched, 2, kPollMilliseconds) > 0) return watched[1].revents == 0;
  }
  return false;
}

bool Connection::read_more() {
  char buffer[4096];
  const ssize_t count = recv(client_->number, buffer, sizeof buffer, 0);
  if (count > 0) received_.append(buffer, count);
  return count > 0 && received_.size() <= 4 * kMaxPacketBytes;
}

std::optional<std::string> Connection::receive() {
  for (;;) {
    const std::size_t start = std::min(received_.find('$'), received_.size());
    if (received_.find('-') < start) write(last_sent_);
    received_.erase(0, start);
    const std::size_t end = received_.find('#');
    if (end == std::string::npos || end + 3 > received_.size()) {
      if (!wait_for(client_->number) || !read_more()) return std::nullopt;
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

void Connection::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(client_->number, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent <= 0) return;  // the next receive() finds the client gone
    bytes.remove_prefix(sent);
  }
}

void Connection::watch_during(const std::function<void(const std::atomic<bool>&)>& work) {
  std::atomic<bool> stop = false;
  const Descriptor finished(eventfd(0, EFD_CLOEXEC));
  const std::jthread watcher([&](const std::stop_token& token) {
    const std::stop_callback wake(token, [&] { eventfd_write(finished.number, 1); });
    while (received_.find(kBreak) == std::string::npos &&
           wait_for(client_->number, finished.number) && read_more()) {
    }
    stop = true;
  });
  work(stop);
}

}  // namespace synapsex::sim
