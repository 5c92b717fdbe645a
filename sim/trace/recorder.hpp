// Runs an engine, and writes the waveform of a window of that run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/image/image.hpp"
#include "sim/engine/engine.hpp"

namespace synapsex::sim {

inline constexpr std::uint64_t kDefaultWaveMebibytes = 64;

struct WaveRequest {
  std::filesystem::path vcd;
  std::filesystem::path fst;
  std::vector<std::string> scopes;  ///< such as "soc.cpu"; empty for all
  std::uint64_t from = 0;           ///< the first cycle
  std::uint64_t cycles = 0;         ///< 0: until the run ends
  /// The most that a file may hold. Recording stops there, and the run goes on.
  std::uint64_t max_mebibytes = kDefaultWaveMebibytes;

  [[nodiscard]] bool wanted() const { return !vcd.empty() || !fst.empty(); }
};

/// A label that execution reached.
struct Marker {
  std::string name;
  std::uint64_t cycle = 0;
};

struct Recording {
  std::uint64_t first_cycle = 0;
  std::uint64_t cycles = 0;
  bool capped = false;  ///< the size limit ended it
  std::vector<Marker> markers;
  std::string header;  ///< the VCD's declarations
};

}  // namespace synapsex::sim
