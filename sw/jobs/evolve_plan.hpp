// What an evolve request searches for, and where that search stands.
#pragma once

#include "sw/evolution/checkpoint.hpp"
#include "sw/jobs/evolve.hpp"
#include "sw/painting/painting.hpp"

namespace synapsex::jobs {

inline constexpr const char* kEvolutionFile = "checkpoint.evolution";

struct EvolvePlan {
  painting::Subject subject;
  evolution::State state;

  [[nodiscard]] bool is_for_npu() const;
  /// The subject, as a checkpoint records it.
  [[nodiscard]] evolution::Notes notes() const;
};

/// A new search, or with `request.resume` the checkpoint's. Throws InputError.
EvolvePlan plan_evolution(const Settings& settings, const EvolveRequest& request);

}  // namespace synapsex::jobs
