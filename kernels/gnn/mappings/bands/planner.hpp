// Chooses each layer's order and each tensor's bands, from a rough estimate of their time and the SRAM that
// they need. The estimate only picks a plan: reported cycles always come from running it.
#pragma once

#include "kernels/gnn/mappings/bands/plan.hpp"
#include "kernels/gnn/mappings/bands/rows.hpp"

namespace wsesim::layers {

// If nothing fits, it gives the plan that comes nearest. `other_vertices` is as in Plan.
Plan make_plan(const Model& model, std::span<const Rows> windows, const Machine& machine, EdgeLoop edge_loop,
               int other_vertices);

// The multiply-adds that a PE does in a cycle, for the model's types.
double multiply_adds_a_cycle(const Model& model, const Machine& machine);

}  // namespace wsesim::layers
