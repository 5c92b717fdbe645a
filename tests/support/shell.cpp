#include "tests/support/shell.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <stdexcept>

namespace synapsex::testing {

Ran Shell::run(const std::string& command) const {
  const TemporaryFolder streams;
  write_file(streams.path() / "script", command);
  const int status =
      std::system(fmt::format(R"(cd '{0}' && ROOT='{1}' PATH='{2}/bin':"$PATH" )"
                              R"(XDG_CACHE_HOME="${{XDG_CACHE_HOME:-{3}}}" )"
                              "bash -o pipefail '{3}/script' </dev/null >'{3}/out' 2>'{3}/err'",
                              path().string(), SYNAPSEX_SOURCE_DIR, SYNAPSEX_BINARY_DIR,
                              streams.path().string())
                      .c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(streams.path() / "out"),
          read_file(streams.path() / "err")};
}

std::string Shell::output(const std::string& command) const {
  Ran ran = run(command);
  if (ran.status == 0) return std::move(ran.out);
  throw std::runtime_error(
      fmt::format("{}\nended with status {}:\n{}{}", command, ran.status, ran.out, ran.err));
}

void Shell::write(const std::filesystem::path& name, std::string_view text) const {
  std::filesystem::create_directories(path(name).parent_path());
  write_file(path(name), text);
}

std::string Shell::read(const std::filesystem::path& name) const { return read_file(path(name)); }

}  // namespace synapsex::testing
