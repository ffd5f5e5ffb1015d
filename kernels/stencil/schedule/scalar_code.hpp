// What a PE does in scalar code: functions that have no vector operation, and the stages that assign scalars.
#pragma once

#include "kernels/stencil/language/workload.hpp"
#include "pe/pe.hpp"

namespace wsesim::stencil {

// An element of an array of f32 or f16.
float load_element(Pe& pe, Buffer buffer, int index);
void store_element(Pe& pe, Buffer buffer, int index, float value);

// to = function(a, b, test), element by element. Without numerics it is only charged.
void map_function(Pe& pe, Node::Kind function, const Operand& to, const std::array<Operand, 3>& sources,
                  bool numerics);

void assign_scalars(Pe& pe, const Stage& stage, Array<float> scalars);

}  // namespace wsesim::stencil
