// Makes a failing case as small as it will go. The result depends on the case alone, not on time.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/regress/round.hpp"

namespace synapsex::sim {

/// The smallest case found that fails in the same way on a new engine, in the plainest set-up.
/// Nothing if the case passes by itself, because it needs what earlier cases left behind.
std::optional<RandomCase> shrink(const RandomCase& failing);

using Trace = std::vector<isa::Retirement>;
/// `failure` gives what retired up to the failure, or nothing if the program does not fail.
Program shrink_program(const Program& program,
                       const std::function<std::optional<Trace>(const Program&)>& failure);

/// `fails` sees only jobs whose result does not depend on what the scratchpad held before.
NpuJob shrink_job(const NpuJob& job, const isa::Configuration& configuration,
                  const std::function<bool(const NpuJob&)>& fails);

/// Delta debugging: removes runs of items, long ones first, for as long as `fails` holds.
template <typename Item>
void remove_items(std::vector<Item>& items, const auto& fails) {
  constexpr std::size_t kFewItems = 24;
  for (std::size_t before = items.size() + 1; items.size() < before;) {
    before = items.size();
    for (std::size_t run = before; run > 0; run = run == 3 ? 2 : run / 2) {
      // From the back, where most of a failing case never ran.
      for (std::size_t end = items.size(); end > 0;) {
        const std::size_t start = end - std::min(end, run);
        std::vector<Item> rest(items.begin(), items.begin() + start);
        rest.insert(rest.end(), items.begin() + end, items.end());
        const bool removed = fails(rest);
        if (removed) items = std::move(rest);
        end = removed || items.size() > kFewItems ? start : end - 1;
      }
    }
  }
}

}  // namespace synapsex::sim
