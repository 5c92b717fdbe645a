#pragma once

#include <string>

#include "sim/regress/coverage.hpp"

namespace synapsex::jobs {

/// A line for each kind of coverage that was measured.
std::string coverage_summary(const sim::Coverage& coverage);
/// Markdown: that summary, each group and file, every hole, and the RTL's exclusions.
std::string coverage_report(const sim::Coverage& coverage);

}  // namespace synapsex::jobs
