#pragma once

#include "models/compile/schedule.hpp"

namespace synapsex::compile {

/// Throws InputError, naming the layer, if no descriptor can express some layer of the graph.
void check_limits(const nn::Graph& graph, Head head);

}  // namespace synapsex::compile
