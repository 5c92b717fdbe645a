#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/compile/schedule.hpp"
#include "models/nn/graph.hpp"

namespace synapsex::sim {

struct Workload {
  std::string name;
  nn::Graph graph;
  compile::Head head = compile::Head::kClassifier;
};

/// The standard networks, square, skinny and ragged GEMMs, and the four MLPerf Tiny networks.
std::vector<Workload> standard_workloads();

/// From "MxKxN". Throws InputError.
Workload gemm_workload(std::string_view shape);

/// GEMMs whose sides are drawn evenly from 16 to 1,024.
std::vector<Workload> random_gemms(int count, std::uint64_t seed);

/// One workload for each line of a shapes file; see docs/bench.md. Throws InputError.
std::vector<Workload> parse_shapes(std::string_view text, std::string_view file_name);

}  // namespace synapsex::sim
