#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace synapsex {

/// Splits at LF, CRLF or CR, and drops a UTF-8 byte-order mark.
std::vector<std::string> split_lines(std::string_view text);

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

}  // namespace synapsex
