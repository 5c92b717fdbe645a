// Runs an assembly program on each engine, and prints its result.
#include <cstdio>
#include <exception>

#include "sw/jobs/machine.hpp"

int main(int argc, char** argv) try {
  namespace jobs = synapsex::jobs;
  if (argc != 2) {
    std::fputs("usage: engine_example PROGRAM\n", stderr);
    return 2;
  }
  const synapsex::Image program = jobs::load_program({argv[1]});
  for (const char* engine : {"rtl", "tlm", "lockstep"}) {
    jobs::Machine machine({.engine = engine});
    machine.load(program);
    const jobs::Outcome outcome = machine.run({});
    outcome.require_success();
    std::printf("%s: $t9 = %u\n", engine, outcome.result());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
