#include "sw/cli/command.hpp"

namespace synapsex::cli {

#define SYNAPSEX_COMMAND(make) std::unique_ptr<Command> make();
#include "commands.inc"
#undef SYNAPSEX_COMMAND

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
#define SYNAPSEX_COMMAND(make) commands.push_back(make());
#include "commands.inc"
#undef SYNAPSEX_COMMAND
  return commands;
}

}  // namespace synapsex::cli
