#pragma once

namespace synapsex::workers {

/// A process that wakes on a worker's core, as a dispatcher or a relay does, would wait some
/// milliseconds for the worker's slice to end. From Linux 6.12 it goes first if its own slice is
/// the shorter. The share of the core stays the same, and earlier kernels ignore the request.
void ask_for_long_time_slices();

}  // namespace synapsex::workers
