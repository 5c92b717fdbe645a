// Memories are too large to dump, so this adds chosen words of them to a VCD stream.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "sim/engine/engine.hpp"

namespace synapsex::sim {

struct WatchedWord {
  std::string name;  ///< without spaces
  std::uint32_t address = 0;
};

inline constexpr std::string_view kMemoryScope = "memory";

/// Looks at the words after every cycle, so it must observe the run that it adds to.
class MemoryProbe : public Observer {
 public:
  MemoryProbe(Engine& engine, std::vector<WatchedWord> words);

  bool retired(const isa::Retirement& retirement, std::uint64_t cycle) override;
  void stalled(isa::Stall cause, std::uint64_t cycles) override;

  /// The next piece of the stream, with the declarations and changes put in. Empty text ends it.
  std::string merge(std::string_view text);

 private:
  void sample();

  Engine& engine_;
  std::vector<WatchedWord> words_;
  std::vector<std::uint64_t> values_;
  std::deque<std::pair<std::uint64_t, std::string>> changes_;  ///< time, lines
  std::string partial_line_;
};

}  // namespace synapsex::sim
