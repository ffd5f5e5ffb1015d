// What a machine can do at best, for Report::floor and the share of peak.
#pragma once

#include <algorithm>

#include "sim/core/machine.hpp"
#include "sim/run/report.hpp"

namespace wsesim {

// Of one PE: multiply-adds at their full width, or adds if those are faster.
inline double peak_flops_a_cycle(const Machine& machine, bool is_f16) {
  const SimdWidths& simd = machine.pe.simd;
  return is_f16 ? 2 * simd.f16 : std::max(2 * simd.f32_multiply, simd.f32);
}

// All PEs share evenly `multiplies`, and `combines`: operations of any kind that make one value of two.
inline Bound compute_floor(const Machine& machine, bool is_f16, double combines, double multiplies = 0) {
  const SimdWidths& simd = machine.pe.simd;
  const int multiply_width = std::max(simd.f32_multiply, is_f16 ? simd.f16 : 0);
  const int widest = std::max({multiply_width, simd.f32, simd.f32_max, is_f16 ? simd.f16_max : 0});
  const double pe_cycles = combines / widest + multiplies / multiply_width;
  return {"compute", "", static_cast<std::int64_t>(pe_cycles / static_cast<double>(machine.mesh.size()))};
}

}  // namespace wsesim
