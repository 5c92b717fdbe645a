#include <cstdio>

#include "sw/cli/command.hpp"
#include "sw/workers/ranks.hpp"

int main(int argc, char** argv) try {
  synapsex::workers::Ranks ranks;
  return ranks.serve() ? synapsex::cli::kSuccess : synapsex::cli::run_command_line(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "synapsex: %s\n", error.what());
  return synapsex::cli::kFailed;
}
