#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <string>

namespace synapsex::testing {

inline bool has_mpi() noexcept {
  std::error_code missing;
  return std::filesystem::exists(SYNAPSEX_BINARY_DIR "/lib/libsynapsex_mpi.so", missing);
}

/// The start of a command line. The ranks stay on this machine, and may outnumber its cores.
inline std::string mpirun(int ranks) {
  return fmt::format(
      "ASAN_OPTIONS=\"$ASAN_OPTIONS:detect_leaks=0\" timeout --foreground 120 "
      "mpirun --allow-run-as-root --host localhost --oversubscribe --bind-to none "
      "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo -np {} ",
      ranks);
}

}  // namespace synapsex::testing
