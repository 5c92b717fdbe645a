#pragma once

#include <cstddef>

#include "models/nn/team.hpp"
#include "sw/evolution/network.hpp"

namespace synapsex::evolution {

/// Shares the nodes of a large layer among threads. The values do not depend on it.
struct Splitter {
  nn::Team* team = nullptr;
  std::size_t above = 0;  ///< axioms

  [[nodiscard]] bool is_large(const AbstractionLayer& layer) const {
    return layer.axioms.size() > above;
  }
  /// Calls `work(begin, end)` on runs that cover 0 to `count`.
  void operator()(const AbstractionLayer& layer, int count, const auto& work) const {
    if (team != nullptr && is_large(layer)) {
      team->split(count, work);
    } else {
      work(0, count);
    }
  }
};

}  // namespace synapsex::evolution
