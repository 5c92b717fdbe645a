#include "sw/workers/children.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "models/base/error.hpp"
#include "sw/workers/fingerprint.hpp"
#include "sw/workers/time_slice.hpp"
#include "sw/workers/workers.hpp"

namespace synapsex::workers {
namespace {

std::vector<detail::Starter>& starters() {
  static std::vector<detail::Starter> all;
  return all;
}

detail::Handler start_task(const Message& order) {
  const auto start = unpack<Start>(order.bytes);
  if (start.build && *start.build != build_fingerprint()) {
    throw InputError("rank {} runs another build than rank 0; give every rank the same program",
                     order.address.rank);
  }
  return starters().at(start.task)(start.setup);
}

void work(int socket, const Message& start) {
  ask_for_long_time_slices();
  detail::Handler handler;
  while (const std::optional<Message> request = receive_message(socket)) {
    try {
      if (!handler) handler = start_task(start);
      send_message(socket, {Message::kResult, start.address, handler(request->bytes)});
    } catch (const InputError& error) {
      send_message(socket, {Message::kInputError, start.address, error.what()});
    } catch (const std::exception& error) {
      send_message(socket, {Message::kFailure, start.address, error.what()});
    }
  }
}

/// No exception may unwind into the child's copy of its parent's stack.
[[noreturn]] void become_child(pid_t parent, const std::function<void(int)>& main,
                               int socket) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);  // how mpirun passes Ctrl-C on
  if (getppid() == parent) main(socket);
  _exit(0);
}

}  // namespace

std::size_t detail::enrol(Starter starter) noexcept {
  starters().push_back(starter);
  return starters().size() - 1;
}

Child::Child(const std::function<void(int socket)>& main) {
  const pid_t parent = getpid();
  int ends[2] = {-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (pid_ = fork()) < 0) {
    const int cause = errno;
    for (const int end : ends) close(end);
    throw std::system_error(cause, std::generic_category(), "cannot start a worker process");
  }
  close(ends[pid_ == 0 ? 0 : 1]);
  if (pid_ == 0) become_child(parent, main, ends[1]);
  socket_ = ends[0];
}

Child::~Child() {
  close(socket_);
  if (pid_ > 0) stop();
}

std::string Child::stop() {
  kill(pid_, SIGKILL);
  const int status = wait();
  return WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                             : fmt::format("exit status {}", WEXITSTATUS(status));
}

void Child::finish() {
  shutdown(socket_, SHUT_RDWR);
  wait();
}

int Child::wait() {
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  pid_ = 0;
  return status;
}

void Children::obey(const Message& order) {
  if (order.kind == Message::kStart) {
    workers_.try_emplace(order.address, [&](int socket) { work(socket, order); });
  } else if (order.kind == Message::kStop) {
    workers_.erase(order.address);
    busy_.erase(order.address);
  } else if (const auto worker = workers_.find(order.address); worker != workers_.end()) {
    send_message(worker->second.socket(), order);
    busy_.insert(order.address);
  } else {
    unread_.push_back({Message::kDied, order.address, "it ended while idle"});
  }
}

void Children::await_others(bool awaited) {
  if (relay_ < 0 || std::exchange(awaited_, awaited) == awaited) return;
  send_message(relay_, {awaited ? Message::kListen : Message::kRest});
}

std::vector<Message> Children::receive(int milliseconds) {
  std::vector<Message> messages = std::exchange(unread_, {});
  std::vector<pollfd> waits{{.fd = relay_, .events = POLLIN}};
  for (const auto& [address, child] : workers_) {
    waits.push_back({.fd = child.socket(), .events = POLLIN});
  }
  if (poll(waits.data(), waits.size(), messages.empty() ? milliseconds : 0) <= 0) return messages;

  if (waits[0].revents != 0) {
    std::optional<Message> message = receive_message(relay_);
    relay_closed_ = !message;
    if (message) messages.push_back(std::move(*message));
  }
  auto next = workers_.begin();
  for (std::size_t i = 1; i < waits.size(); ++i) {
    const auto worker = next++;
    if (waits[i].revents == 0) continue;
    busy_.erase(worker->first);
    if (std::optional<Message> reply = receive_message(waits[i].fd)) {
      messages.push_back(std::move(*reply));
    } else {
      messages.push_back({Message::kDied, worker->first, worker->second.stop()});
      workers_.erase(worker);
    }
  }
  return messages;
}

}  // namespace synapsex::workers
