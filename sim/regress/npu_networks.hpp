#pragma once

#include "models/base/random.hpp"
#include "models/nn/graph.hpp"

namespace synapsex::sim {

/// A small classifier that may hold any kind of layer.
nn::Graph random_graph(Random& random);

}  // namespace synapsex::sim
