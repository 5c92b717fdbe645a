#include "sw/service/message.hpp"

#include <cstring>

namespace synapsex::service {
namespace {

struct Header {
  Message::Kind kind;
  std::uint64_t size;
};

}  // namespace

std::string frame(const Message& message) {
  const Header header{message.kind, message.bytes.size()};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + message.bytes;
}

std::optional<Message> Inbox::take() {
  Header header{};
  if (pending_.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, pending_.data(), sizeof header);
  if (pending_.size() - sizeof header < header.size) return std::nullopt;
  Message message{header.kind, pending_.substr(sizeof header, header.size)};
  pending_.erase(0, sizeof header + header.size);
  return message;
}

}  // namespace synapsex::service
