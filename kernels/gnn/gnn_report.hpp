// What the gnn kernel says about its graph and placement.
#pragma once

#include "kernels/gnn/mapping.hpp"
#include "kernels/placement/graph_report.hpp"

namespace wsesim {

void report_workload(const Aggregation& work, Report& report);
void report_placement(const Aggregation& work, const Placement& placement, const std::string& strategy,
                      const Mapping& mapping, const Program& program, Report& report);
// An estimate of the peak memory of the whole run.
std::int64_t host_bytes(const Aggregation& work, const Program& program, bool numerics);

}  // namespace wsesim
