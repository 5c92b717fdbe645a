// Workers as child processes, each on one end of a socket pair.
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <deque>
#include <map>
#include <system_error>

#include "models/base/error.hpp"
#include "sw/workers/workers.hpp"

namespace synapsex::workers {
namespace {

constexpr int kPollMilliseconds = 50;
/// Bounds the results that wait for a slow request before them.
constexpr std::size_t kMaxAhead = 4096;

struct Message {
  enum Kind : std::uint64_t { kData, kInputError, kFailure } kind = kData;
  std::string bytes;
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

void send_message(int socket, const Message& message) {
  const std::uint64_t header[] = {message.kind, message.bytes.size()};
  std::string frame(reinterpret_cast<const char*>(header), sizeof header);
  frame += message.bytes;
  move_all(send, socket, frame.data(), frame.size());  // the next receive notices a dead peer
}

std::optional<Message> receive_message(int socket) {
  std::uint64_t header[2];
  if (!move_all(recv, socket, reinterpret_cast<char*>(header), sizeof header)) return {};
  Message message{Message::Kind{header[0]}, std::string(header[1], '\0')};
  if (!move_all(recv, socket, message.bytes.data(), header[1])) return {};
  return message;
}

[[noreturn]] void serve(int socket, const Batch& batch) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_IGN);  // Ctrl-C is the parent's to handle
  Batch::Handler handler;
  while (const std::optional<Message> request = receive_message(socket)) {
    try {
      if (!handler) handler = batch.start(batch.setup);
      send_message(socket, {Message::kData, handler(request->bytes)});
    } catch (const InputError& error) {
      send_message(socket, {Message::kInputError, error.what()});
    } catch (const std::exception& error) {
      send_message(socket, {Message::kFailure, error.what()});
    }
  }
  _exit(0);
}

class Worker {
 public:
  std::optional<std::size_t> request;  ///< the one it is busy with

  explicit Worker(const Batch& batch) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (pid_ = fork()) < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot start a worker process");
    }
    close(ends[pid_ == 0 ? 0 : 1]);
    if (pid_ == 0) serve(ends[1], batch);
    socket_ = ends[0];
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    close(socket_);
    if (pid_ > 0) stop();
  }

  [[nodiscard]] int socket() const { return socket_; }

  /// Ends the process, if it has not ended by itself, and says how it ended.
  std::string stop() {
    int status = 0;
    kill(pid_, SIGKILL);
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
    pid_ = 0;
    return WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                               : fmt::format("exit status {}", WEXITSTATUS(status));
  }

 private:
  pid_t pid_ = 0;
  int socket_ = -1;
};

class Dispatcher {
 public:
  Dispatcher(const Pool& pool, const Batch& batch) : pool_(pool), batch_(batch) {}

  void run() {
    while (pool_.interrupt == nullptr || !*pool_.interrupt) {
      hand_out();
      if (!deliver() || (exhausted_ && delivered_ == issued_)) return;
      collect();
    }
  }

 private:
  void hand_out() {
    for (std::size_t i = 0; i < static_cast<std::size_t>(std::max(pool_.size, 1)); ++i) {
      if (exhausted_ || issued_ - delivered_ >= kMaxAhead) return;
      if (i < workers_.size() && workers_[i].request) continue;
      std::optional<std::string> request = batch_.next(issued_);
      exhausted_ = !request;
      if (!request) return;
      if (i == workers_.size()) workers_.emplace_back(batch_);
      workers_[i].request = issued_++;
      send_message(workers_[i].socket(), {Message::kData, std::move(*request)});
    }
  }

  void collect() {
    std::vector<pollfd> waits;
    waits.reserve(workers_.size());
    for (const Worker& worker : workers_) {
      waits.push_back({.fd = worker.request ? worker.socket() : -1, .events = POLLIN});
    }
    if (poll(waits.data(), waits.size(), kPollMilliseconds) <= 0) return;
    for (std::size_t i = 0; i < waits.size(); ++i) {
      Worker& worker = workers_[i];
      if (waits[i].revents == 0) continue;
      std::optional<Message> reply = receive_message(worker.socket());
      if (!reply) {
        throw std::runtime_error(
            fmt::format("a '{}' worker died on request {}: {}. If memory ran out, lower --jobs",
                        batch_.task, *worker.request, worker.stop()));
      }
      waiting_[*worker.request] = std::move(*reply);
      worker.request.reset();
    }
  }

  bool deliver() {
    while (auto node = waiting_.extract(delivered_)) {
      const Message& reply = node.mapped();
      if (reply.kind == Message::kInputError) throw InputError("{}", reply.bytes);
      if (reply.kind == Message::kFailure) throw std::runtime_error(reply.bytes);
      if (!batch_.done(delivered_++, reply.bytes)) return false;
    }
    return true;
  }

  const Pool& pool_;
  const Batch& batch_;
  std::deque<Worker> workers_;
  std::map<std::size_t, Message> waiting_;
  std::size_t issued_ = 0;
  std::size_t delivered_ = 0;
  bool exhausted_ = false;
};

}  // namespace

void run(const Pool& pool, const Batch& batch) { Dispatcher(pool, batch).run(); }

}  // namespace synapsex::workers
