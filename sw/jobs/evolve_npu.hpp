// An evolved network as a saved set, painting its picture on the NPU.
#pragma once

#include "sw/jobs/evolve.hpp"
#include "sw/painting/painting.hpp"

namespace synapsex::jobs {

inline constexpr const char* kPainterPrefix = "painter";

/// Throws InputError unless the largest network that the search may find fits the NPU.
void require_painter_fits(const Settings& settings, int features, int max_layers, int max_nodes);

/// Saves the network under kPainterPrefix in `settings.model`.
void save_painter(const Settings& settings, const painting::Painting& painting, int size,
                  const evolution::Network& network);

/// Has the saved network paint. Gives the picture and the cycles, or nothing after Ctrl-C.
std::optional<NpuPainting> paint_on_npu(const Settings& settings,
                                        const painting::Painting& painting, int size,
                                        const Observer& observer);

}  // namespace synapsex::jobs
