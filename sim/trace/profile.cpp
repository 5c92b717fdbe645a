#include "sim/trace/profile.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace synapsex::sim {
namespace {

std::vector<ProfileRow> ranked(std::map<std::string, ProfileRow>& rows) {
  std::vector<ProfileRow> list;
  list.reserve(rows.size());
  for (auto& [name, row] : rows) list.push_back({name, std::move(row.source), row.cost});
  std::ranges::stable_sort(list, std::greater{},
                           [](const ProfileRow& row) { return row.cost.cycles; });
  return list;
}

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  cycles += other.cycles;
  instructions += other.instructions;
  boot_rom += other.boot_rom;
  for (std::size_t cause = 0; cause < stalls.size(); ++cause) stalls[cause] += other.stalls[cause];
  return *this;
}

bool Profiler::retired(const isa::Retirement& retirement, std::uint64_t cycle) {
  Cost cost = std::exchange(waiting_, {});
  cost.cycles = cycle - std::exchange(last_cycle_, cycle);
  cost.instructions = 1;
  if (isa::kBootRom.contains(retirement.pc)) {
    *caller_ += {.cycles = cost.cycles, .boot_rom = cost.cycles};
  } else {
    caller_ = &costs_[retirement.pc];
    *caller_ += cost;
  }
  return true;
}

void Profiler::stalled(isa::Stall cause, std::uint64_t cycles) {
  waiting_.stalls[static_cast<std::size_t>(cause)] += cycles;
}

Profile Profiler::profile() const {
  std::map<std::uint32_t, std::string> starts{{0, "(no function)"}, {image_.entry, "(entry)"}};
  for (const Symbol& symbol : image_.symbols) {
    if (symbol.function) starts[symbol.address] = symbol.name;
  }
  Cost total;
  std::map<std::string, ProfileRow> functions;
  std::map<std::string, ProfileRow> lines;
  for (const auto& [pc, cost] : costs_) {
    total += cost;
    functions[std::prev(starts.upper_bound(pc))->second].cost += cost;
    const std::string place = image_.location(pc);
    ProfileRow& line = lines[place.empty() ? "(no line)" : place];
    line.source = image_.source(pc);
    line.cost += cost;
  }
  return {total, ranked(functions), ranked(lines)};
}

}  // namespace synapsex::sim
