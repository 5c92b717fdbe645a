#pragma once

#include <cstdint>
#include <vector>

namespace synapsex::compile {

/// Bytes that must stay whole from one step to another, both included.
struct Lifetime {
  std::uint64_t bytes;
  int first_step;
  int last_step;
};

struct Allocation {
  std::vector<std::uint64_t> addresses;
  std::uint64_t bytes = 0;
};

/// Places the largest first, each at the lowest address that is free for its lifetime.
Allocation allocate(const std::vector<Lifetime>& lifetimes);

}  // namespace synapsex::compile
