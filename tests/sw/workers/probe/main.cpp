// Runs under mpirun. Each argument is a batch of one request for each worker: it prints the ranks
// that answered, or the error.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "models/base/error.hpp"
#include "sw/workers/ranks.hpp"
#include "sw/workers/workers.hpp"

namespace {

using namespace synapsex;

struct Locate {
  static constexpr std::string_view kName = "locate";
  using Setup = std::string;
  using Request = std::string;
  using Result = std::string;

  explicit Locate(Setup given) : setup(std::move(given)) {}
  Result operator()(const Request& request) const {
    const char* variable = std::getenv("OMPI_COMM_WORLD_RANK");
    const std::string rank = variable != nullptr ? variable : "";
    if (rank == "2" && request == "refuse") throw InputError("refused");
    if (rank == "2" && request == "die") std::raise(SIGUSR1);
    if (rank != "0" && request == "abandon") pause();
    return rank + setup;
  }

  Setup setup;
};

}  // namespace

int main(int argc, char** argv) try {
  workers::Ranks ranks;
  if (ranks.serve()) return 0;
  const std::string large(3 << 20, 'x');
  const workers::Pool pool{2};
  workers::Crew<Locate> crew(pool, large);
  for (const std::string& request : std::vector<std::string>(argv + 1, argv + argc)) {
    std::string line;
    try {
      crew.stream(
          [&](std::size_t index) {
            return int(index) < capacity(pool) ? std::optional(request) : std::nullopt;
          },
          [&](std::size_t, const std::string& result) {
            line += result.substr(1) == large ? result[0] : '?';
            return request != "abandon";
          });
    } catch (const InputError& error) {
      line += fmt::format(" bad input: {}", error.what());
    } catch (const std::runtime_error& error) {
      line = error.what();
    }
    fmt::print("{}\n", line);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
