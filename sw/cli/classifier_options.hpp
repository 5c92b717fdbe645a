// What `classify` and `test` have in common.
#pragma once

#include <vector>

#include "sw/cli/command.hpp"
#include "sw/jobs/classifier.hpp"

namespace synapsex::cli {

/// The command's `own` options, and then those that fill `options`.
std::vector<Option> with_classifier_options(std::vector<Option> own,
                                            jobs::ClassifierOptions& options);

/// Prints what lockstep compared, if anything, and returns it as JSON.
report::Json report_compared(Terminal& terminal, const jobs::Compared& compared);

}  // namespace synapsex::cli
