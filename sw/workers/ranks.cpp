#include "sw/workers/ranks.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <stdexcept>

#include "models/base/module.hpp"
#include "sw/workers/children.hpp"
#include "sw/workers/fingerprint.hpp"
#include "sw/workers/workers.hpp"

namespace synapsex::workers {
namespace {

/// Open MPI sets these for each process that it starts.
constexpr const char* kSizeVariable = "OMPI_COMM_WORLD_SIZE";
constexpr const char* kRankVariable = "OMPI_COMM_WORLD_RANK";

/// MPI's world belongs to the process, as its environment does.
struct World {
  pid_t owner = 0;  ///< a worker has a copy of all this, and no part in it
  int size = 1;
  int relay = -1;
};

World& world() {
  static World world;
  return world;
}

}  // namespace

Ranks::Ranks() {
  const char* size = std::getenv(kSizeVariable);
  const char* rank = std::getenv(kRankVariable);
  if (size == nullptr || rank == nullptr) return;
  world() = {getpid(), std::max(1, std::atoi(size))};
  rank_ = std::atoi(rank);
  if (world().size > 1) {
#ifdef SYNAPSEX_MPI_MODULE
    relay_ = std::make_unique<Child>(
        reinterpret_cast<void (*)(int)>(load_symbol(SYNAPSEX_MPI_MODULE, "synapsex_relay")));
    world().relay = relay_->socket();
#else
    if (rank_ == 0) {
      throw std::runtime_error("this build has no MPI; install libopenmpi-dev and build it again");
    }
#endif
  }
  unsetenv(kSizeVariable);  // a program that we start is not a rank
}

Ranks::~Ranks() {
  // After an exception the relay is killed instead, and mpirun ends the other ranks.
  if (relay_ && std::uncaught_exceptions() == 0) relay_->finish();
  world() = {};
}

bool Ranks::serve() {
  if (rank_ == 0) return false;
  if (!relay_) return true;
  // Once one rank has ended, mpirun gives rank 0 no time to save its work.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  build_fingerprint();  // once, for all the workers
  Children children(relay_->socket());
  while (!children.relay_closed()) {
    children.await_others(!children.all_busy());
    for (const Message& message : children.receive(-1)) {
      if (message.kind < Message::kResult) {
        children.obey(message);
      } else {
        send_message(relay_->socket(), message);
      }
    }
  }
  return true;
}

bool under_mpirun() { return world().owner == getpid(); }

int rank_count() { return under_mpirun() ? world().size : 1; }

int detail::relay_socket() { return under_mpirun() ? world().relay : -1; }

}  // namespace synapsex::workers
