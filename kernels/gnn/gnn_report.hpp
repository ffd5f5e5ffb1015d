// What the gnn kernel says about its graph and placement.
#pragma once

#include "kernels/gnn/mappings/mapping.hpp"
#include "kernels/placement/graph_report.hpp"

namespace wsesim {

void report_workload(const Aggregation& work, Report& report);
void report_placement(const Aggregation& work, const std::string& strategy, const Layout& layout,
                      const Program& program, Report& report);
// An estimate of the peak memory of the whole run.
std::int64_t host_bytes(const Aggregation& work, const Program& program, bool numerics);
// Verifies y, and on request stores it beside x.
void report_values(const Aggregation& work, std::vector<float> y, bool store, Report& report);

}  // namespace wsesim
