// What a run of layers says about its model, sample, layout and time.
#pragma once

#include "kernels/gnn/mappings/bands/forward_pass.hpp"
#include "sim/run/report.hpp"

namespace wsesim::layers {

void report_model(const Plan& plan, const Machine& machine, std::span<const Rows> windows, Report& report);
void report_sample(const Batch& batch, bool store, Report& report);
// `placement` is empty for trees.
void report_layout(const ForwardPass& pass, const Placement& placement, const std::string& strategy,
                   Mesh mesh, Report& report);
void report_left_out(bool from_host, bool is_sampled, Report& report);
// An estimate of the peak memory of the whole run.
std::int64_t host_bytes(const Program& program, const Batch& batch, bool numerics);

void report_steps(const Plan& plan, const std::vector<std::int64_t>& step_cycles, Report& report);
void report_rate(std::uint32_t seeds, double seconds, Report& report);
void store_values(const Model& model, std::vector<float> y, bool is_sampled, Report& report);

}  // namespace wsesim::layers
