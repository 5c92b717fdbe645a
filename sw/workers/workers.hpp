// Runs a batch of independent requests on worker processes.
//
// A task is a class. Each worker constructs it once, which is where it builds its platform, and
// then calls it for one request after another:
//
//   struct Square {
//     static constexpr std::string_view kName = "square";
//     using Setup = Settings;  using Request = int;  using Result = long;  // see archive.hpp
//     explicit Square(const Setup&);
//     Result operator()(const Request&);
//   };
//
// Everything reaches it as bytes, so a worker may as well be a rank on another machine. A result
// must depend on the setup and its request alone; it is then the same for any number of workers.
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

struct Pool {
  int size = 1;  ///< at most this many workers start
  /// Polled while waiting. Once it is true the workers are stopped and the batch returns.
  const std::atomic<bool>* interrupt = nullptr;
};

/// A task and its batch with the types erased.
struct Batch {
  using Handler = std::function<std::string(std::string_view request)>;

  std::string_view task;
  Handler (*start)(std::string_view setup);
  std::string setup;
  std::function<std::optional<std::string>(std::size_t index)> next;
  std::function<bool(std::size_t index, std::string_view result)> done;
};

/// An InputError in a worker is thrown here in its request's turn. Any other exception, or a
/// worker's death, is thrown as std::runtime_error.
void run(const Pool& pool, const Batch& batch);

/// Asks `next` for requests 0, 1, ... until it gives none, and hands the results to `done` in that
/// order. `done` returns false to abandon the rest.
template <typename Task>
void stream(const Pool& pool, const typename Task::Setup& setup,
            const std::function<std::optional<typename Task::Request>(std::size_t)>& next,
            const std::function<bool(std::size_t, typename Task::Result)>& done) {
  run(pool,
      {.task = Task::kName,
       .start = [](std::string_view bytes) -> Batch::Handler {
         return [task = std::make_shared<Task>(unpack<typename Task::Setup>(bytes))](
                    std::string_view request) {
           return pack<typename Task::Result>((*task)(unpack<typename Task::Request>(request)));
         };
       },
       .setup = pack(setup),
       .next = [&](std::size_t index) -> std::optional<std::string> {
         const auto request = next(index);
         return request ? std::optional(pack(*request)) : std::nullopt;
       },
       .done =
           [&](std::size_t index, std::string_view result) {
             return done(index, unpack<typename Task::Result>(result));
           }});
}

/// The result of each request, in order; fewer if the pool was cancelled.
template <typename Task>
std::vector<typename Task::Result> map(
    const Pool& pool, const typename Task::Setup& setup,
    const std::vector<typename Task::Request>& requests,
    const std::function<void(std::size_t finished)>& progress = [](std::size_t) {}) {
  std::vector<typename Task::Result> results;
  stream<Task>(
      pool, setup,
      [&](std::size_t index) {
        return index < requests.size() ? std::optional(requests[index]) : std::nullopt;
      },
      [&](std::size_t, typename Task::Result result) {
        results.push_back(std::move(result));
        progress(results.size());
        return true;
      });
  return results;
}

}  // namespace synapsex::workers
