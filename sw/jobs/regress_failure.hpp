// Turns a failure into what its owner needs: the smallest case, its waveform and its command.
#pragma once

#include "sw/jobs/regress_subject.hpp"

namespace synapsex::jobs {

/// Of case `index` of a round, which failed with this message.
RegressFailure explain(const Settings& settings, const RegressRequest& request,
                       const sim::Round& round, std::uint32_t index, const std::string& message);
RegressFailure explain(const Settings& settings, const RegressRequest& request,
                       const Subject& subject, const std::string& message);

}  // namespace synapsex::jobs
