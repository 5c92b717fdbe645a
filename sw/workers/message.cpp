#include "sw/workers/message.hpp"

#include <sys/socket.h>

#include <cerrno>

#include "models/base/error.hpp"

namespace synapsex::workers {
namespace {

struct Header {
  Message::Kind kind;
  Address address;
  std::uint64_t size;
};

/// Repeats send or recv until all bytes have moved. False if the other end has gone.
bool move_all(auto call, int socket, auto* data, std::size_t size) {
  for (std::size_t moved = 0; moved < size;) {
    const ssize_t count = call(socket, data + moved, size - moved, MSG_NOSIGNAL);
    if (count > 0) {
      moved += count;
    } else if (count == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::string frame(const Message& message) {
  const Header header{message.kind, message.address, message.bytes.size()};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + message.bytes;
}

void send_message(int socket, const Message& message) {
  if (message.bytes.size() > kMaxMessageBytes) {
    throw InputError("a worker's message of {} bytes is past the limit of {}", message.bytes.size(),
                     kMaxMessageBytes);
  }
  const std::string bytes = frame(message);
  move_all(send, socket, bytes.data(), bytes.size());
}

std::optional<Message> receive_message(int socket) {
  Header header{};
  if (!move_all(recv, socket, reinterpret_cast<char*>(&header), sizeof header)) return {};
  Message message{header.kind, header.address, std::string(header.size, '\0')};
  if (!move_all(recv, socket, message.bytes.data(), header.size)) return {};
  return message;
}

}  // namespace synapsex::workers
