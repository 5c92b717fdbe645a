// The commands that the README and the tutorial show, and the output that they promise.
#include <doctest/doctest.h>

#include "models/base/text.hpp"
#include "tests/support/shell.hpp"

using namespace synapsex;
using namespace synapsex::testing;

namespace {

/// A user, who closes each window once it is open.
constexpr std::string_view kUser = R"(set -e
export XDG_CONFIG_HOME=$PWD/settings XDG_CACHE_HOME=$PWD/cache
ln -s "$ROOT/asm" asm
synapsex() {
  if [[ $1 != gui && $1 != waves ]]; then command synapsex "$@"; return; fi
  timeout 100 xvfb-run -a bash -ec 'synapsex "$@" >&2 &
    xdotool search --sync --onlyvisible --name "SynapseX|GTKWave" >/dev/null' - "$@"
}
)";

/// The lines of every fenced block of that language.
std::vector<std::string> fenced(const std::string& page, const std::string& language) {
  const std::string text = read_file(SYNAPSEX_SOURCE_DIR "/" + page);
  std::vector<std::string> found;
  bool inside = false;
  for (const std::string_view line : split_lines(text)) {
    if (line.starts_with("```")) {
      inside = line == "```" + language;
    } else if (inside) {
      found.emplace_back(line);
    }
  }
  return found;
}

void follow(const std::string& page) {
  std::string script(kUser);
  for (const std::string& line : fenced(page, "sh")) {
    // That is what runs these tests.
    if (!line.starts_with("./bootstrap")) script += line + "\n";
  }
  REQUIRE(contains(script, "\nsynapsex classify"));
  const std::string output = Shell().output(script);
  for (const std::string& line : fenced(page, "text")) CHECK_CONTAINS(output, line + "\n");
}

}  // namespace

TEST_CASE("the README's commands run") { follow("README.md"); }

TEST_CASE("the tutorial's commands run, and print what it shows") { follow("docs/tutorial.md"); }
