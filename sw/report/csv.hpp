#pragma once

#include <string>
#include <vector>

#include "sw/report/json.hpp"

namespace synapsex::report {

/// RFC 4180, with the first record's keys as the header. Text that a spreadsheet would take for a
/// formula gets a leading apostrophe.
std::string to_csv(const std::vector<Json::Object>& records);

}  // namespace synapsex::report
