#include "sw/workers/workers.hpp"

#include <unistd.h>

#include <csignal>
#include <numeric>
#include <set>

#include "models/base/error.hpp"
#include "tests/support/property.hpp"

using namespace synapsex;
using doctest::Contains;

namespace {

struct Record {
  std::string name;
  std::vector<std::vector<int>> rows;
  std::optional<std::filesystem::path> file;

  void fields(auto& archive) { archive(name, rows, file); }
  bool operator==(const Record&) const = default;
};

enum Trouble { kRefuse = -1, kDie = -2, kHang = -3 };

struct Scale {
  static constexpr std::string_view kName = "scale";
  using Setup = int;
  using Request = int;
  struct Result {
    int value;
    int process;
  };

  explicit Scale(int setup) : factor(setup) {}
  Result operator()(int request) const {
    if (request == kRefuse) throw InputError("refused");
    if (request == kDie) std::raise(SIGUSR1);
    if (request == kHang) pause();
    usleep(request % 3 * 1000);  // so that results finish out of order
    return {factor * request, getpid()};
  }

  int factor;
};

struct Echo {
  static constexpr std::string_view kName = "echo";
  using Setup = int;
  using Request = std::string;
  using Result = std::string;

  explicit Echo(int /*setup*/) {}
  std::string operator()(const std::string& request) const { return request; }
};

}  // namespace

TEST_CASE("any record survives packing, and a cut one is refused") {
  testing::check_property([](const std::string& name, const std::vector<std::vector<int>>& rows) {
    const Record record{name, rows, name.empty() ? std::nullopt : std::optional("a/" + name)};
    const std::string bytes = workers::pack(record);
    RC_ASSERT(workers::unpack<Record>(bytes) == record);
    RC_ASSERT_THROWS(workers::unpack<Record>(bytes.substr(0, bytes.size() - 1)));
  });
}

TEST_CASE("results come in the order of their requests, from as many workers as were asked for") {
  std::vector<int> requests(20);
  std::iota(requests.begin(), requests.end(), 0);
  for (const int size : {1, 2, 8}) {
    const auto results = workers::map<Scale>({size}, 7, requests);
    REQUIRE(results.size() == 20);
    std::set<int> processes;
    for (int i = 0; i < 20; ++i) {
      CHECK(results[i].value == 7 * i);
      processes.insert(results[i].process);
    }
    CHECK(std::ssize(processes) == size);
    CHECK(!processes.contains(getpid()));
  }
}

TEST_CASE("a message larger than the socket's buffer arrives whole") {
  const std::vector<std::string> requests{std::string(3 << 20, 'x'), "", "y"};
  CHECK(workers::map<Echo>({2}, 0, requests) == requests);
}

TEST_CASE("a worker's InputError stays one, and a worker's death is named") {
  CHECK_THROWS_WITH_AS(workers::map<Scale>({2}, 1, {1, kRefuse, 2}), "refused", InputError);
  CHECK_THROWS_WITH(workers::map<Scale>({2}, 1, {1, kDie}),
                    Contains("a 'scale' worker died on request 1: User defined signal 1"));
}

TEST_CASE("an interrupt ends a batch whose worker would never answer") {
  std::atomic<bool> interrupt = false;
  const auto results =
      workers::map<Scale>({2, &interrupt}, 1, {5, kHang}, [&](std::size_t) { interrupt = true; });
  CHECK(results.size() == 1);
}
