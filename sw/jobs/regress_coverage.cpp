#include "sw/jobs/regress_coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "models/base/text.hpp"
#include "models/image/image.hpp"
#include "sim/engine/built_rtl.hpp"

namespace synapsex::jobs {
namespace {

using sim::Coverage;

constexpr std::array<std::pair<Coverage::Kind, std::string_view>, 3> kKinds{
    {{Coverage::kFunctional, "Functional"},
     {Coverage::kLine, "Line"},
     {Coverage::kToggle, "Toggle"}}};

struct Tally {
  std::size_t hit = 0;
  std::size_t all = 0;

  void add(const Coverage::Bin& bin) {
    hit += bin.hits != 0 ? 1 : 0;
    ++all;
  }
  /// Rounded down, so that a hole never shows as 100%.
  [[nodiscard]] std::string text() const {
    const std::size_t tenths = 1000 * hit / all;
    return fmt::format("{} of {} ({}.{}%)", hit, all, tenths / 10, tenths % 10);
  }
};

/// Bits that never change are listed by signal.
std::string toggle_holes(const Coverage& coverage) {
  std::map<std::string, std::map<std::string, Tally>> files;
  for (const Coverage::Bin& bin : coverage.bins) {
    if (bin.kind != Coverage::kToggle) continue;
    const std::size_t end = bin.name.ends_with(']') ? bin.name.rfind('[') : std::string::npos;
    files[bin.group][bin.name.substr(0, end)].add(bin);
  }
  std::string text;
  for (const auto& [file, signals] : files) {
    std::string list;
    for (const auto& [signal, bits] : signals) {
      if (bits.hit == bits.all) continue;
      list += fmt::format("{}`{}` {}/{}", list.empty() ? "" : ", ", signal, bits.all - bits.hit,
                          bits.all);
    }
    if (!list.empty()) text += fmt::format("- {}: {}\n", file, list);
  }
  return text.empty() ? text : "Signals with bits that never changed, and how many:\n\n" + text;
}

std::string exclusions() {
  std::string text;
  for (const sim::BuiltFile& file : sim::built_rtl()) {
    const std::vector<std::string> lines = split_lines(file.text);
    for (std::size_t i = 1; i < lines.size(); ++i) {
      if (lines[i].find("verilator coverage_off") == std::string::npos &&
          lines[i].find("verilator coverage_block_off") == std::string::npos) {
        continue;
      }
      const std::size_t comment = lines[i - 1].find("// ");
      text += fmt::format("- {}:{}: {}\n", file.path, i + 1,
                          comment == std::string::npos ? "NO REASON on the line before"
                                                       : lines[i - 1].substr(comment + 3));
    }
  }
  return text;
}

}  // namespace

std::string coverage_summary(const Coverage& coverage) {
  std::string text;
  for (const auto& [kind, title] : kKinds) {
    Tally tally;
    for (const Coverage::Bin& bin : coverage.bins) {
      if (bin.kind == kind) tally.add(bin);
    }
    if (tally.all != 0) text += fmt::format("- {} coverage: {}\n", title, tally.text());
  }
  return text;
}

std::string coverage_report(const Coverage& coverage) {
  std::string text = "# Coverage\n\n" + coverage_summary(coverage);
  for (const auto& [kind, title] : kKinds) {
    std::map<std::string, Tally> groups;
    std::string holes;
    for (const Coverage::Bin& bin : coverage.bins) {
      if (bin.kind != kind) continue;
      groups[bin.group].add(bin);
      if (bin.hits == 0) holes += fmt::format("- {}: {}\n", bin.group, bin.name);
    }
    text += fmt::format("\n## {}\n\n", title);
    if (groups.empty()) {
      text += "Not measured: `tools/coverage` builds the program that does.\n";
      continue;
    }
    if (kind == Coverage::kToggle) holes = toggle_holes(coverage);
    text += "| | covered |\n|---|---|\n";
    for (const auto& [group, tally] : groups)
      text += fmt::format("| {} | {} |\n", group, tally.text());
    text += "\n### Holes\n\n" + (holes.empty() ? "None.\n" : holes);
    if (kind != Coverage::kLine) continue;
    const std::string excluded = exclusions();
    text += "\n### Exclusions\n\n" + (excluded.empty() ? "None.\n" : excluded);
  }
  return text;
}

}  // namespace synapsex::jobs
