// What passes between a dispatcher and its workers, over a socket and between ranks alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace synapsex::workers {

/// MPI counts bytes in an int.
inline constexpr std::size_t kMaxMessageBytes = 2'000'000'000;

struct Address {
  int rank = 0;
  std::uint32_t worker = 0;  ///< never used again, so a late reply finds nobody

  bool operator==(const Address&) const = default;
  bool operator<(const Address& other) const { return worker < other.worker; }
};

struct Message {
  enum Kind : std::uint64_t {
    kStart,  // orders
    kRequest,
    kStop,
    kResult,  // replies
    kInputError,
    kFailure,
    kDied,
    kListen,  // for the relay itself; see Children::await_others
    kRest,
  };

  Kind kind = kResult;
  Address address;  ///< of the worker, whichever way the message goes
  std::string bytes;
};

/// The bytes that `receive_message` reads.
std::string frame(const Message& message);
/// Throws InputError past kMaxMessageBytes. A peer that has gone is noticed by the next receive.
void send_message(int socket, const Message& message);
/// Waits for a whole message. None if the other end has gone.
std::optional<Message> receive_message(int socket);

}  // namespace synapsex::workers
