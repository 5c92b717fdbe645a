#include "sw/workers/workers.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <numeric>
#include <set>

#include "models/base/error.hpp"
#include "sw/workers/children.hpp"
#include "sw/workers/journal.hpp"
#include "tests/support/mpirun.hpp"
#include "tests/support/property.hpp"
#include "tests/support/shell.hpp"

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

struct Niceness {
  static constexpr std::string_view kName = "niceness";
  using Setup = int;
  using Request = int;
  using Result = int;

  explicit Niceness(int /*setup*/) {}
  int operator()(int /*request*/) const { return getpriority(PRIO_PROCESS, 0); }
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

TEST_CASE("a crew keeps its workers between batches, and replaces those that it abandons") {
  workers::Crew<Scale> crew({2}, 10);
  const auto first = crew.map({1, 2});
  const auto second = crew.map({3, 4});
  CHECK(second[1].value == 40);
  CHECK(second[0].process == first[0].process);
  CHECK(second[1].process == first[1].process);
  CHECK_THROWS_AS(crew.map({kRefuse, kHang}), InputError);
  const auto third = crew.map({5, 6});
  CHECK(third[1].value == 60);
  CHECK(third[1].process != first[1].process);
}

TEST_CASE("a worker is as nice as its parent") {
  const workers::Child nicer([](int socket) {
    setpriority(PRIO_PROCESS, 0, 19);
    workers::send_message(socket, {.bytes = workers::pack(workers::map<Niceness>({1}, 0, {0})[0])});
  });
  CHECK(workers::unpack<int>(workers::receive_message(nicer.socket())->bytes) == 19);
}

TEST_CASE("every rank works, and an error, a death or an abandoned batch leaves them usable" *
          doctest::skip(!testing::has_mpi())) {
  const std::string probe = SYNAPSEX_BINARY_DIR "/tests/bin/ranks_probe";
  CHECK(testing::Shell().output(testing::mpirun(3) + probe + " go abandon go refuse go") ==
        "012012\n0\n012012\n01 bad input: refused\n012012\n");
  const std::string died = testing::Shell().output(testing::mpirun(3) + probe + " die");
  CHECK_CONTAINS(died, "a 'locate' worker of rank 2 died on request");
}

TEST_CASE("a rank with another program or module is refused" * doctest::skip(!testing::has_mpi())) {
  const testing::Shell shell;
  shell.output("cp '" SYNAPSEX_BINARY_DIR
               "/tests/bin/ranks_probe' a && cp a b && echo >> b && "
               "mkdir lib && echo > lib/libsynapsex_mpi_too.so");
  for (const char* other : {"./b", "env LD_LIBRARY_PATH=lib ./a"}) {
    CHECK_CONTAINS(shell.output(testing::mpirun(1) + "./a go : -np 1 " + other),
                   "bad input: rank 1 runs another build than rank 0");
  }
}

namespace {

/// A run of products, which can be stopped after any number of them.
struct Journaled {
  TemporaryFolder folder;
  std::atomic<bool> interrupt = false;
  std::string notes;
  workers::JournalOptions options{.folder = folder.path(),
                                  .identity = "tens",
                                  .interrupt = &interrupt,
                                  .note = [this](std::string_view line) { notes += line; },
                                  .build = 1};

  /// The results show which run computed them: each has its own factor.
  std::vector<int> run(int factor, const std::vector<int>& requests, std::size_t stop_after = 0) {
    interrupt = false;
    workers::Journal journal(options);
    std::vector<int> values;
    for (const Scale::Result& result :
         workers::map<Scale>({2, &interrupt, &journal}, factor, requests,
                             [&](std::size_t done) { interrupt = done == stop_after; })) {
      values.push_back(result.value);
    }
    return values;
  }
};

}  // namespace

TEST_CASE("a stopped run goes on from its journal, which the finished run removes") {
  Journaled runs;
  CHECK(runs.run(10, {1, 2, 3, 4, 5}, 2) == std::vector{10, 20});
  CHECK(runs.notes.empty());
  CHECK(runs.run(100, {1, 2, 3, 4, 5}, 3) == std::vector{10, 20, 300});
  CHECK_CONTAINS(runs.notes, "resuming");
  CHECK(runs.run(1, {1, 2, 3, 4, 5}) == std::vector{10, 20, 300, 4, 5});
  CHECK(std::filesystem::is_empty(runs.folder.path()));
}

TEST_CASE("an error keeps the journal, and is not kept in it") {
  Journaled runs;
  CHECK_THROWS_AS(runs.run(10, {1, kRefuse}), InputError);
  CHECK_THROWS_AS(runs.run(10, {1, kRefuse}), InputError);
  CHECK(runs.run(1, {1, 2}) == std::vector{10, 2});
}

TEST_CASE("a journal serves no other build, run or request, even under their file's name") {
  Journaled runs;
  runs.run(10, {1, 2, 3}, 3);
  const std::string kept = read_file(runs.options.file());
  std::vector requests{1, 2, 3};
  std::vector expected = requests;
  SUBCASE("build") { runs.options.build = 2; }
  SUBCASE("identity") { runs.options.identity = "nets"; }
  SUBCASE("restart") { runs.options.restart = true; }
  SUBCASE("request") {
    requests = {1, 7, 3};
    expected = {10, 7, 3};
  }
  write_file(runs.options.file(), kept);
  CHECK(runs.run(1, requests) == expected);
}

TEST_CASE("a journal that is cut or damaged anywhere gives the results before that place") {
  Journaled runs;
  runs.interrupt = true;
  const std::vector<std::string> requests{"a", "bb", "ccc"};
  std::vector<std::size_t> ends;
  {
    workers::Journal journal(runs.options);
    for (const std::string& request : requests) {
      journal.record(request, request + "!");
      ends.push_back(file_size(runs.options.file()));
    }
  }
  const std::string whole = read_file(runs.options.file());
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string flipped = whole;
    flipped[place] ^= 0x40;
    for (const std::string& bytes : {whole.substr(0, place), flipped}) {
      std::ofstream(runs.options.file()) << bytes;
      workers::Journal journal(runs.options);
      for (std::size_t i = 0; i < requests.size(); ++i) {
        REQUIRE(journal.recall(requests[i]).value_or("") ==
                (ends[i] <= place ? requests[i] + "!" : ""));
      }
    }
  }
}

TEST_CASE("a journal of version 1 opens, with the time that its run had taken") {
  Journaled runs;
  std::filesystem::copy(SYNAPSEX_SOURCE_DIR "/tests/sw/workers/fixtures/version_1.journal",
                        runs.options.file());
  workers::Journal journal(runs.options);
  CHECK(journal.recall("one") == "ten");
  CHECK(journal.recall("two") == "twenty");
  CHECK(journal.seconds() >= 3600);
  CHECK(!journal.recall("three"));
}

TEST_CASE("a run whose journal cannot be written says so, and goes on") {
  Journaled runs;
  write_file(runs.folder.path() / "file", "");
  runs.options.folder /= "file";
  CHECK(runs.run(10, {1, 2}) == std::vector{10, 20});
  CHECK_CONTAINS(runs.notes, "cannot be resumed");
}
