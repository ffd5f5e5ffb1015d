// What any kernel on a graph says about that graph and its placement.
#pragma once

#include "kernels/graph/load.hpp"
#include "kernels/placement/placement.hpp"
#include "sim/run/report.hpp"

namespace wsesim {

void report_graph(const LoadedGraph& loaded, Report& report);
// `entries` holds how many each PE of `mesh` works on.
void report_placement(const Graph& graph, const Placement& placement, const std::string& strategy, Mesh mesh,
                      std::vector<std::int64_t> entries, Report& report);
// The datasets of output.graph.
void store_graph(const Graph& graph, Report& report);

}  // namespace wsesim
