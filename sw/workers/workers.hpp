// Runs batches of independent requests on worker processes: those of this machine, and under mpirun
// those of every rank.
//
// A task is a class. Each worker constructs it once, which is where it builds its platform, and
// then calls it for one request after another:
//
//   struct Square {
//     static constexpr std::string_view kName = "square";
//     using Setup = Settings;  using Request = int;  using Result = long;  // what pack() takes
//     explicit Square(const Setup&);
//     Result operator()(const Request&);
//   };
//
// Everything reaches it as bytes, because a worker may be on another machine. A result must depend
// on the setup and its request alone; it is then the same for any number of workers.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sw/workers/archive.hpp"

namespace synapsex::workers {

class Journal;

struct Pool {
  int size = 1;  ///< at most this many workers start on each rank
  /// Polled while waiting. Once it is true the workers are stopped and the batch returns.
  const std::atomic<bool>* interrupt = nullptr;
  Journal* journal = nullptr;  ///< keeps each result, and gives those of an earlier run
};

/// 1 unless mpirun started more.
int rank_count();
/// The workers of all ranks together.
int capacity(const Pool& pool);

/// Tasks and batches with their types erased.
namespace detail {

using Handler = std::function<std::string(std::string_view request)>;
using Starter = Handler (*)(std::string_view setup);

/// Gives a task its number. This happens before main(), so every rank of one build agrees.
std::size_t enrol(Starter starter) noexcept;

template <typename Task>
Handler start(std::string_view setup) {
  return [task = std::make_shared<Task>(unpack<typename Task::Setup>(setup))](
             std::string_view request) {
    return pack<typename Task::Result>((*task)(unpack<typename Task::Request>(request)));
  };
}

template <typename Task>
inline const std::size_t kTaskNumber = enrol(&start<Task>);

struct Batch {
  std::function<std::optional<std::string>(std::size_t index)> next;
  std::function<bool(std::size_t index, std::string_view result)> done;
  std::optional<std::size_t> size;
};

/// Runs one batch at each call, and owns the workers.
using Dispatch = std::function<void(const Batch&)>;
Dispatch dispatch(const Pool& pool, std::string_view name, std::size_t task, std::string setup);

}  // namespace detail

/// Workers that last for any number of batches. Each starts when there is first a request for it.
///
/// An InputError in a worker is thrown here in its request's turn. Any other exception, or a
/// worker's death, is thrown as std::runtime_error.
template <typename Task>
class Crew {
 public:
  using Request = typename Task::Request;
  using Result = typename Task::Result;
  using Next = std::function<std::optional<Request>(std::size_t index)>;
  using Done = std::function<bool(std::size_t index, Result)>;
  using Progress = std::function<void(std::size_t finished)>;

  Crew(const Pool& pool, const typename Task::Setup& setup)
      : run_(detail::dispatch(pool, Task::kName, detail::kTaskNumber<Task>, pack(setup))) {}

  /// Asks `next` for requests 0, 1, ... until it gives none, and hands the results to `done` in
  /// that order. `done` returns false to abandon the rest. `size` is their number, if it is known.
  void stream(const Next& next, const Done& done, std::optional<std::size_t> size = {}) {
    run_({.next = [&](std::size_t index) -> std::optional<std::string> {
            const std::optional<Request> request = next(index);
            return request ? std::optional(pack(*request)) : std::nullopt;
          },
          .done = [&](std::size_t index,
                      std::string_view result) { return done(index, unpack<Result>(result)); },
          .size = size});
  }

  /// The result of each request, in order; fewer after an interrupt.
  std::vector<Result> map(const std::vector<Request>& requests, const Progress& progress = {}) {
    std::vector<Result> results;
    stream(
        [&](std::size_t index) {
          return index < requests.size() ? std::optional(requests[index]) : std::nullopt;
        },
        [&](std::size_t, Result result) {
          results.push_back(std::move(result));
          if (progress) progress(results.size());
          return true;
        },
        requests.size());
    return results;
  }

 private:
  detail::Dispatch run_;
};

/// One batch, on a crew of its own.
template <typename Task>
void stream(const Pool& pool, const typename Task::Setup& setup,
            const typename Crew<Task>::Next& next, const typename Crew<Task>::Done& done) {
  Crew<Task>(pool, setup).stream(next, done);
}

template <typename Task>
std::vector<typename Task::Result> map(const Pool& pool, const typename Task::Setup& setup,
                                       const std::vector<typename Task::Request>& requests,
                                       const typename Crew<Task>::Progress& progress = {}) {
  return Crew<Task>(pool, setup).map(requests, progress);
}

}  // namespace synapsex::workers
