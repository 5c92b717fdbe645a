// A case as an assembly file, whose first line holds its set-up.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/regress/round.hpp"

namespace synapsex::sim {

/// "config=default latency=20 stalls=0 power-up=0 halts=0 reset=0"
std::string describe(const SetUp& set_up);
/// Its commands and computations, with their sizes.
std::string describe(const NpuJob& job);

std::string case_text(const RandomCase& saved);
/// Nothing if the text does not start as a case does. Throws InputError if its set-up is wrong.
std::optional<SetUp> set_up_of_case(std::string_view text, const std::string& file_name);

}  // namespace synapsex::sim
