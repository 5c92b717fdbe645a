// The hardware's names, for programs that run on it.
#pragma once

#include <string>

namespace synapsex::runtime {

/// synapsex.inc
std::string assembly_definitions();
/// synapsex_definitions.h
std::string c_definitions();

}  // namespace synapsex::runtime
