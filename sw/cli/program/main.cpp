#include "sw/cli/command.hpp"

int main(int argc, char** argv) { return synapsex::cli::run_command_line(argc, argv); }
