#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/base/random.hpp"
#include "tests/support/property.hpp"

using namespace synapsex;

TEST_CASE("a written file reads back, and no draft is left beside it") {
  const TemporaryFolder folder;
  write_file(folder.path() / "a", "old");
  write_file(folder.path() / "a", "new");
  CHECK(read_file(folder.path() / "a") == "new");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  CHECK_THROWS_AS(read_file(folder.path() / "a", 2), InputError);
  CHECK_THROWS_AS(read_file(folder.path()), InputError);
  CHECK_THROWS_AS(write_file(folder.path() / "missing" / "a", ""), InputError);
}

TEST_CASE("a random integer stays between its bounds") {
  testing::check_property([](std::uint64_t seed, int a, int b) {
    const int value = Random(seed).between(std::min(a, b), std::max(a, b));
    RC_ASSERT(value >= std::min(a, b));
    RC_ASSERT(value <= std::max(a, b));
  });
}
