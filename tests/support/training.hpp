#pragma once

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <string>

#include "tests/support/shell.hpp"

namespace synapsex::testing {

/// Kills a training command once it has saved so many networks' states, and gives it again.
inline void check_resumes_after_kill(const Shell& shell, const std::string& command, int networks) {
  const std::string cache = "export XDG_CACHE_HOME=$PWD/states; ";
  // While the model folder is locked the command cannot end, however slow the kill is.
  const Ran killed = shell.run(cache + fmt::format(R"(mkdir resumed; exec 9<resumed; flock 9
    {} --model resumed --jobs 1 --save-every 0.001 9<&- &
    until (( $(find states -name '*.training' | wc -l) >= {} )); do
      kill -0 $! && (( SECONDS < 60 )) || break
      sleep 0.005
    done
    kill -KILL $!; wait $!)",
                                                   command, networks));
  REQUIRE(killed.status == 137);
  const Ran resumed = shell.run(cache + command + " --model resumed --jobs 2");
  CHECK(resumed.status == 0);
  CHECK_CONTAINS(resumed.err, "resuming");
  CHECK(shell.output("find states -name '*.training*'").empty());
  CHECK(!contains(shell.run(cache + command + " --model straight --jobs 1").err, "resuming"));
  CHECK(shell.output("ls straight/*.safetensors >/dev/null && diff -r resumed straight").empty());
}

}  // namespace synapsex::testing
