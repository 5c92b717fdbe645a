// Lets GDB drive an engine.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

#include "sim/engine/engine.hpp"

namespace synapsex::sim {

class Connection;

/// A stop that the program cannot go on from, as the user should see it.
struct Crash {
  isa::Registers registers;
  std::string message;
};

struct GdbOptions {
  std::uint16_t port = 0;  ///< 0 for any free one
  std::uint32_t entry = 0;
  std::string executable;  ///< the ELF file that GDB reads symbols from
  std::function<void(std::uint16_t port)> listening;
  std::function<Crash(const Stop&)> explain;
  /// The limit holds for each `continue`, and only halts the program.
  RunOptions run;
};

/// Runs the engine from reset to the entry, then serves one client. Returns the program's own stop,
/// or kPaused if the client detached, or kInterrupted if it killed the program or went away.
Stop serve_gdb(Engine& engine, const GdbOptions& options);
/// The same over any connection, so that `port` and `listening` are not used.
Stop serve_gdb(Engine& engine, const GdbOptions& options, Connection& connection);

}  // namespace synapsex::sim
