// Where the cycles of a run went.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "models/image/image.hpp"
#include "sim/engine/engine.hpp"

namespace synapsex::sim {

/// Indexed by isa::Stall.
#define SYNAPSEX_NAME(name, ...) std::string_view(#name),
inline constexpr std::array kStallNames{SYNAPSEX_STALLS(SYNAPSEX_NAME)};
#undef SYNAPSEX_NAME

/// On the RTL, cycles = instructions + stalls + boot_rom.
struct Cost {
  std::uint64_t cycles = 0;
  std::uint64_t instructions = 0;
  std::array<std::uint64_t, kStallNames.size()> stalls{};
  std::uint64_t boot_rom = 0;  ///< cycles in the system calls made here, and in start-up

  Cost& operator+=(const Cost& other);
};

struct ProfileRow {
  std::string name;  ///< a function, or file:line
  std::string source;
  Cost cost;
};

/// The dearest rows first.
struct Profile {
  Cost total;
  std::vector<ProfileRow> functions;
  std::vector<ProfileRow> lines;
};

/// A stall counts against the instruction that it held up.
class Profiler : public Observer {
 public:
  explicit Profiler(const Image& image) : image_(image), caller_(&costs_[image.entry]) {}
  bool retired(const isa::Retirement& retirement, std::uint64_t cycle) override;
  void stalled(isa::Stall cause, std::uint64_t cycles) override;
  [[nodiscard]] Profile profile() const;

 private:
  const Image& image_;
  std::unordered_map<std::uint32_t, Cost> costs_;
  Cost* caller_;  ///< the last instruction outside the boot ROM
  Cost waiting_;
  std::uint64_t last_cycle_ = 0;
};

}  // namespace synapsex::sim
