// Figures of a search, as SVG.
#pragma once

#include <span>
#include <string>

#include "sw/evolution/evolution.hpp"

namespace synapsex::evolution {

/// A wide layer shows only the nodes with the heaviest axioms.
std::string draw_network(const Network& network);

/// Fitness against generation.
std::string draw_curve(std::span<const Champion> history);

}  // namespace synapsex::evolution
