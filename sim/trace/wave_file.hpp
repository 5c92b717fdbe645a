// Writes what an engine dumps to a VCD file, an FST file or both, up to a size.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "sim/trace/memory_probe.hpp"

namespace synapsex::sim {

inline constexpr std::uint64_t kDefaultWaveMebibytes = 64;
/// In the unit of the timestamps, which is 1 ns.
inline constexpr std::uint64_t kWaveTimePerCycle = 1'000'000'000 / isa::kClockHertz;

struct WaveRequest {
  std::filesystem::path vcd;
  std::filesystem::path fst;
  std::vector<std::string> scopes;  ///< such as "soc.cpu"; empty for all
  std::vector<WatchedWord> words;
  std::uint64_t from = 0;    ///< the first cycle
  std::uint64_t cycles = 0;  ///< 0: until the run ends
  /// The most that a file may hold. Recording stops there, and the run goes on.
  std::uint64_t max_mebibytes = kDefaultWaveMebibytes;

  [[nodiscard]] bool wanted() const { return !vcd.empty() || !fst.empty(); }
};

class WaveFile {
 public:
  /// Opens the files, or throws InputError. It leaves the request's window to its caller.
  explicit WaveFile(const WaveRequest& request);
  ~WaveFile();

  /// The engine must be a checked one, and outlive this.
  /// Returns the observer that the request's words need, or null.
  Observer* start(Engine& engine);
  /// Stops the engine's dump. Throws InputError if a file could not be written whole.
  void close();

  /// From then on it drops what it is given, so close it soon.
  [[nodiscard]] bool full() const { return full_; }
  /// Once it is full, the last cycle that it holds.
  [[nodiscard]] std::uint64_t last_cycle() const {
    return (std::max<std::uint64_t>(end_time_, 1) - 1) / kWaveTimePerCycle;
  }
  /// The declarations.
  [[nodiscard]] const std::string& header() const { return header_; }

 private:
  class Converter;
  void take(std::string_view text);
  void store(std::string_view text);

  WaveRequest request_;
  Engine* engine_ = nullptr;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> vcd_{nullptr, std::fclose};
  std::unique_ptr<Converter> fst_;
  std::unique_ptr<MemoryProbe> probe_;
  std::string header_;
  std::string pending_;  ///< the changes since the last timestamp
  std::uint64_t room_;
  std::uint64_t end_time_ = 0;  ///< of the first step that is not stored
  bool full_ = false;
  int write_error_ = 0;
};

}  // namespace synapsex::sim
