#include "sim/trace/memory_probe.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstring>

#include "sim/trace/wave_file.hpp"

namespace synapsex::sim {
namespace {

/// Longer than any identifier that Verilator makes for this design.
std::string identifier(std::size_t index) { return fmt::format("mem{}", 10 + index); }

}  // namespace

MemoryProbe::MemoryProbe(Engine& engine, std::vector<WatchedWord> words)
    : engine_(engine), words_(std::move(words)), values_(words_.size(), UINT64_MAX) {
  sample();
}

bool MemoryProbe::retired(const isa::Retirement& /*retirement*/, std::uint64_t /*cycle*/) {
  sample();
  return true;
}

void MemoryProbe::stalled(isa::Stall /*cause*/, std::uint64_t /*cycles*/) { sample(); }

void MemoryProbe::sample() {
  std::string lines;
  for (std::size_t i = 0; i < words_.size(); ++i) {
    std::uint32_t value = 0;
    std::memcpy(&value, engine_.memory().readable(words_[i].address, 4), 4);
    if (value != values_[i]) lines += fmt::format("b{:b} {}\n", value, identifier(i));
    values_[i] = value;
  }
  if (!lines.empty()) changes_.emplace_back(engine_.statistics().cycles * kWaveTimePerCycle, lines);
}

std::string MemoryProbe::merge(std::string_view text) {
  std::string merged;
  const auto add_changes_before = [&](std::uint64_t time) {
    for (; !changes_.empty() && changes_[0].first < time; changes_.pop_front()) {
      merged += changes_[0].second;
    }
  };
  if (text.empty()) add_changes_before(UINT64_MAX);
  partial_line_ += text;
  std::size_t start = 0;
  for (std::size_t end = 0; (end = partial_line_.find('\n', start)) != std::string::npos;) {
    const std::string_view line = std::string_view(partial_line_).substr(start, end + 1 - start);
    start = end + 1;
    if (std::uint64_t time = 0; line[0] == '#') {
      std::from_chars(line.begin() + 1, line.end(), time);
      add_changes_before(time);
    } else if (line.starts_with("$enddefinitions")) {
      merged += fmt::format("$scope module {} $end\n", kMemoryScope);
      for (std::size_t i = 0; i < words_.size(); ++i) {
        merged += fmt::format("$var wire 32 {} {} [31:0] $end\n", identifier(i), words_[i].name);
      }
      merged += "$upscope $end\n";
    }
    merged += line;
  }
  partial_line_.erase(0, start);
  return merged;
}

}  // namespace synapsex::sim
