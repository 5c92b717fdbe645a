// Counts of what a regression has exercised.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/engine/engine.hpp"

namespace synapsex::sim {

struct Coverage {
  enum Kind { kFunctional, kLine, kToggle };

  struct Bin {
    Kind kind;
    std::string group;  ///< for the RTL, the file
    std::string name;
    std::uint64_t hits = 0;

    void fields(auto& archive) { archive(kind, group, name, hits); }
  };

  std::vector<Bin> bins;  ///< after add(), in order and each once

  void add(Coverage other);
  void fields(auto& archive) { archive(bins); }
};

/// Verilator's points, with the instances of a module counted together. Empty unless the engine is
/// of the coverage build.
Coverage rtl_coverage(Engine& engine);

}  // namespace synapsex::sim
