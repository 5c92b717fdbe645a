#pragma once

#include <cstdint>

namespace synapsex::workers {

/// A hash of this executable, which holds the verilated RTL, and of its modules.
std::uint64_t build_fingerprint();

}  // namespace synapsex::workers
