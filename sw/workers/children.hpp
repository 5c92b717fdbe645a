// The worker processes of one rank.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sw/workers/message.hpp"

namespace synapsex::workers {

/// A child process on the other end of a socket. It leaves Ctrl-C to its parent, and dies with it.
class Child {
 public:
  explicit Child(const std::function<void(int socket)>& main);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] int socket() const { return socket_; }
  /// Ends the process, if it has not ended by itself, and says how it ended.
  std::string stop();
  /// Tells it that nothing more will come, and waits for it to end.
  void finish();

 private:
  int wait();

  pid_t pid_ = 0;
  int socket_ = -1;
};

/// The bytes of a Message::kStart.
struct Start {
  std::size_t task = 0;
  std::string setup;
  std::optional<std::uint64_t> build;  ///< that the worker must be of

  void fields(auto& archive) { archive(task, setup, build); }
};

class Children {
 public:
  /// `relay` is the socket to the other ranks, or -1.
  explicit Children(int relay) : relay_(relay) {}

  void obey(const Message& order);
  /// What the workers and the relay have sent; it waits for the first, but `milliseconds` at most.
  std::vector<Message> receive(int milliseconds);
  /// Tells the relay whether a worker is idle until it brings a message. If none is, it looks for
  /// one less often, and leaves the core to the workers.
  void await_others(bool awaited);
  [[nodiscard]] bool all_busy() const { return !busy_.empty() && busy_.size() == workers_.size(); }
  [[nodiscard]] bool any_busy() const { return !busy_.empty(); }
  [[nodiscard]] bool relay_closed() const { return relay_closed_; }

 private:
  int relay_;
  bool relay_closed_ = false;
  std::optional<bool> awaited_;
  std::map<Address, Child> workers_;
  std::set<Address> busy_;
  std::vector<Message> unread_;
};

}  // namespace synapsex::workers
