// What `run` and `waves` share: the options of a run, its console, and the report of how it went.
#pragma once

#include <string>
#include <vector>

#include "sw/cli/command.hpp"
#include "sw/jobs/run.hpp"

namespace synapsex::cli {

class RunFront {
 public:
  std::vector<Option> options();
  /// Calls the job with the program connected to standard input and output.
  void run(Terminal& terminal, const std::function<void(const jobs::RunRequest&)>& job);
  /// Prints the result, or adds it to `json`, and returns the exit status.
  int report(const jobs::RunResult& result, Terminal& terminal, report::Json& json);

 private:
  void flush(Terminal& terminal);
  void end_line(Terminal& terminal);

  jobs::RunRequest request_;
  std::string gdb_port_;
  bool trace_ = false;
  std::string console_;  ///< all of it under --json, and otherwise what is not yet shown
  std::string error_console_;
  bool printed_ = false;
  bool in_line_ = false;
};

}  // namespace synapsex::cli
