// The results of `bench` for scripts, spreadsheets and papers.
#pragma once

#include <string>
#include <vector>

#include "sw/jobs/bench.hpp"
#include "sw/report/json.hpp"
#include "sw/report/svg.hpp"

namespace synapsex::jobs {

report::Json::Array to_json(const std::vector<sim::Measurement>& measurements);
report::Json::Array to_json(const std::vector<SweepRow>& rows);

/// A row for each workload, followed by a row for each of its layers.
std::string to_csv(const std::vector<sim::Measurement>& measurements);
std::string to_csv(const std::vector<SweepRow>& rows);

/// SVG.
std::string draw_roofline(const std::vector<sim::Measurement>& measurements,
                          const Settings& settings, report::Point size = {760, 560});

}  // namespace synapsex::jobs
