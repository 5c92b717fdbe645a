#include "models/compile/allocate.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

namespace synapsex::compile {

Allocation allocate(const std::vector<Lifetime>& lifetimes) {
  std::vector<std::size_t> order(lifetimes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t i) { return lifetimes[i].bytes; });

  Allocation allocation{.addresses = std::vector<std::uint64_t>(lifetimes.size())};
  std::multimap<std::uint64_t, Lifetime> placed;
  for (const std::size_t index : order) {
    const Lifetime& wanted = lifetimes[index];
    std::uint64_t address = 0;
    for (const auto& [start, other] : placed) {
      if (other.last_step < wanted.first_step || wanted.last_step < other.first_step) continue;
      if (address + wanted.bytes <= start) break;
      address = std::max(address, start + other.bytes);
    }
    placed.emplace(address, wanted);
    allocation.addresses[index] = address;
    allocation.bytes = std::max(allocation.bytes, address + wanted.bytes);
  }
  return allocation;
}

}  // namespace synapsex::compile
