// The only file that sees MPI. It moves messages between one socket and the other ranks: rank 0's
// go to the rank that they name, and every other rank's to rank 0.
#include <mpi.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <deque>
#include <list>

#include "sw/workers/message.hpp"

namespace synapsex::workers {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// MPI's own waits spin, which would take a core from a worker. So the relay sleeps between looks,
// for a small share of the time since the last message: that share is what a request can lose.
constexpr int kNapsInQuietTime = 32;
constexpr Clock::duration kShortestNap = 100us;
constexpr Clock::duration kLongestNap = 10ms;
/// Bounds the copies of a large setup that are on their way.
constexpr std::size_t kMaxSending = 64;

class Relay {
 public:
  explicit Relay(int socket) : socket_(socket) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  /// An empty message is a rank's last. Waiting for each peer's leaves nothing in flight.
  void run() {
    const int peers = rank_ == 0 ? size_ - 1 : 1;
    while (open_ || peers_ended_ < peers || !sending_.empty()) {
      if (nap()) forward();
      receive();
      flush();
      sending_.remove_if([](Sending& sending) {
        int done = 0;
        MPI_Test(&sending.request, &done, MPI_STATUS_IGNORE);
        return done != 0;
      });
      if (!sending_.empty()) last_active_ = Clock::now();
    }
  }

 private:
  struct Sending {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  /// True if the socket has something to read.
  bool nap() {
    const Clock::duration shortest = resting_ && sending_.empty() ? kLongestNap : kShortestNap;
    const std::chrono::nanoseconds length =
        std::clamp((Clock::now() - last_active_) / kNapsInQuietTime, shortest, kLongestNap);
    const timespec timeout{0, length.count()};
    pollfd wait{.fd = open_ ? socket_ : -1};
    if (sending_.size() < kMaxSending) wait.events |= POLLIN;
    if (!arrived_.empty()) wait.events |= POLLOUT;
    return ppoll(&wait, 1, &timeout, nullptr) > 0 && (wait.revents & ~POLLOUT) != 0;
  }

  void send_to(int rank, std::string bytes) {
    Sending& sending = sending_.emplace_back(Sending{std::move(bytes)});
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): run() tests the request
    MPI_Isend(sending.bytes.data(), static_cast<int>(sending.bytes.size()), MPI_BYTE, rank, 0,
              MPI_COMM_WORLD, &sending.request);
    last_active_ = Clock::now();
  }

  void forward() {
    if (const std::optional<Message> message = receive_message(socket_)) {
      if (message->kind < Message::kListen) {
        send_to(rank_ == 0 ? message->address.rank : 0, frame(*message));
      } else {
        resting_ = message->kind == Message::kRest;
        last_active_ = Clock::now();
      }
      return;
    }
    open_ = resting_ = false;
    for (int peer = 0; peer < size_; ++peer) {
      if ((rank_ == 0) != (peer == 0)) send_to(peer, "");
    }
  }

  static bool probe(MPI_Status& status) {
    int found = 0;
    // A look that finds nothing only then asks the network.
    for (int look = 0; look < 2 && found == 0; ++look) {
      MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &status);
    }
    return found != 0;
  }

  void receive() {
    for (MPI_Status status; probe(status); last_active_ = Clock::now()) {
      int count = 0;
      MPI_Get_count(&status, MPI_BYTE, &count);
      std::string bytes(count, '\0');
      MPI_Recv(bytes.data(), count, MPI_BYTE, status.MPI_SOURCE, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
      if (count > 0) {
        arrived_.push_back(std::move(bytes));
      } else {
        ++peers_ended_;
        shutdown(socket_, SHUT_WR);
      }
    }
  }

  /// Never waits, because the other end may be writing to us.
  void flush() {
    while (!arrived_.empty()) {
      const std::string& bytes = arrived_.front();
      const ssize_t count = send(socket_, bytes.data() + flushed_, bytes.size() - flushed_,
                                 MSG_DONTWAIT | MSG_NOSIGNAL);
      if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
      if (count < 0 || (flushed_ += count) == bytes.size()) {
        arrived_.pop_front();
        flushed_ = 0;
      }
    }
  }

  int socket_;
  int rank_ = 0;
  int size_ = 0;
  bool open_ = true;
  bool resting_ = false;
  int peers_ended_ = 0;
  std::list<Sending> sending_;
  std::deque<std::string> arrived_;
  std::size_t flushed_ = 0;  ///< of the first that arrived
  Clock::time_point last_active_ = Clock::now();
};

}  // namespace
}  // namespace synapsex::workers

/// Any error of MPI's ends the whole job.
extern "C" void synapsex_relay(int socket) {
  MPI_Init(nullptr, nullptr);
  synapsex::workers::Relay(socket).run();
  MPI_Finalize();
}
