#pragma once

#include <string>

#include "models/base/random.hpp"
#include "tests/sw/gui/driver/driver.hpp"

namespace synapsex::testing {

/// Each view in both themes. The pages of the networks need a `target` for Evolve, which may be
/// null.
void photograph_views(Driver& user, const std::string& folder, const char* target);
/// Each page with a long program, a hundred classes, long names and many workloads.
void photograph_crowded_views(Driver& user, Random& random, const std::string& folder);

}  // namespace synapsex::testing
