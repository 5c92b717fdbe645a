#include "sim/regress/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <tuple>

#include "models/base/files.hpp"

namespace synapsex::sim {
namespace {

auto key(const Coverage::Bin& bin) { return std::tie(bin.kind, bin.group, bin.name); }

/// A point is written as C '\1key\2value\1key\2value...' count.
std::string field(const std::string& line, const std::string& name) {
  const std::size_t start = line.find('\1' + name + '\2') + name.size() + 2;
  return line.substr(start, std::min(line.find('\1', start), line.rfind('\'')) - start);
}

}  // namespace

void Coverage::add(Coverage other) {
  const auto before = [](const Bin& a, const Bin& b) { return key(a) < key(b); };
  std::ranges::sort(other.bins, before);
  std::ranges::move(bins, std::back_inserter(other.bins));
  std::inplace_merge(other.bins.begin(), other.bins.end() - std::ssize(bins), other.bins.end(),
                     before);
  bins.clear();
  for (Bin& bin : other.bins) {
    if (!bins.empty() && key(bins.back()) == key(bin)) {
      bins.back().hits += bin.hits;
    } else {
      bins.push_back(std::move(bin));
    }
  }
}

Coverage rtl_coverage(Engine& engine) {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "coverage.dat";
  Coverage coverage;
  if (!engine.write_coverage(file)) return coverage;
  std::istringstream lines(read_file(file));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("C '")) continue;
    const std::string path = field(line, "f");
    const bool toggle = field(line, "page").starts_with("v_toggle");
    const std::string what = field(line, "o");
    coverage.bins.push_back(
        {toggle ? Coverage::kToggle : Coverage::kLine, path.substr(path.rfind("/rtl/") + 1),
         toggle
             ? what
             : fmt::format("line {:>3}, column {}: {}", field(line, "l"), field(line, "n"), what),
         std::stoull(line.substr(line.rfind(' ')))});
  }
  return coverage;
}

}  // namespace synapsex::sim
