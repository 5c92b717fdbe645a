// A subcommand. sw/cli/commands/NAME.cpp defines `std::unique_ptr<Command> NAME_command()` in this
// namespace, and the build finds it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sw/cli/terminal.hpp"
#include "sw/jobs/job.hpp"

namespace synapsex::cli {

inline constexpr int kSuccess = 0;
inline constexpr int kFailed = 1;    ///< a failed check, or a fault in the simulated program
inline constexpr int kBadInput = 2;  ///< also what an InputError leads to
inline constexpr int kInterrupted = 130;

struct Option {
  /// "--limit" or "-o,--output"; or "PROGRAM", a positional argument, which is required.
  std::string_view name;
  /// A bool is a flag. A vector takes every positional argument left, or an option given many
  /// times. --help shows the value found here as the default, unless it is zero or empty.
  std::variant<bool*, int*, std::uint32_t*, std::uint64_t*, double*, std::string*,
               std::filesystem::path*, std::vector<std::string>*,
               std::vector<std::filesystem::path>*>
      value;
  std::string_view help;
  std::string_view placeholder;  ///< "FILE"; N by default for a number
  std::vector<std::string> choices;
  double least = 0;
  double most = std::numeric_limits<double>::infinity();
  bool required = false;
  bool optional = false;  ///< for a positional argument
};

/// The shared options that a command takes, which fill its Settings. All take --json.
enum Shared : unsigned {
  kEngine = 1,
  kHardware = 2,  ///< --config and --mem-latency
  kModel = 4,
  kSeed = 8,
  kJobs = 16,
  kWaves = 32,  ///< --vcd and --fst
  kAllShared = 63,
  kRestart = 64,     ///< for a command that resumes
  kSaveEvery = 128,  ///< for one that trains
};

struct Description {
  std::string_view name;
  std::string_view summary;
  std::string_view example;  ///< a whole command line
  unsigned shared = 0;
  std::vector<Option> options;
};

class Command {
 public:
  jobs::Settings settings;

  virtual ~Command() = default;
  /// The options point into this object. A command may change the defaults in `settings` here.
  virtual Description describe() = 0;
  /// Returns the exit status.
  virtual int run(Terminal& terminal) = 0;
};

/// One of each.
std::vector<std::unique_ptr<Command>> all_commands();

/// Parses the command line, runs the command, and turns its errors into the exit status.
int run_command_line(int argc, const char* const* argv);

}  // namespace synapsex::cli
