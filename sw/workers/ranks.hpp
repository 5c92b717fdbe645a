// This process's place among the ranks that mpirun started. Rank 0 runs the command and hands out
// its requests; every rank, rank 0 too, starts workers for them.
//
//   int main() {
//     workers::Ranks ranks;
//     if (ranks.serve()) return 0;
//     ...  // as without mpirun
//   }
//
// MPI lives in a child process, the relay, which moves messages between a socket and the other
// ranks. So work begins while MPI starts, and no process that has opened a network card forks.
#pragma once

#include <memory>

namespace synapsex::workers {

class Child;

class Ranks {
 public:
  /// One in a process, before any thread. It does nothing unless mpirun started the process.
  Ranks();
  /// On rank 0, this ends the others.
  ~Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  /// False at once on rank 0. Any other rank works until rank 0 ends, and then returns true.
  bool serve();

 private:
  int rank_ = 0;
  std::unique_ptr<Child> relay_;
};

bool under_mpirun();

namespace detail {
/// The socket to the other ranks, or -1.
int relay_socket();
}  // namespace detail

}  // namespace synapsex::workers
