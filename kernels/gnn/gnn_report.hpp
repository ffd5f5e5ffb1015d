// What the gnn kernel says about its graph and placement.
#pragma once

#include "kernels/gnn/mapping.hpp"
#include "kernels/graph/load.hpp"

namespace wsesim {

void report_graph(const LoadedGraph& loaded, Report& report);
void report_workload(const Aggregation& work, Report& report);
void report_placement(const Aggregation& work, const Placement& placement, const std::string& strategy,
                      const Mapping& mapping, const Program& program, Report& report);
void store_graph(const Graph& graph, Report& report);

}  // namespace wsesim
