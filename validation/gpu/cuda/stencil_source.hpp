// Writes the CUDA source of one step of any stencil.
//
// A thread owns 4 cells along the contiguous axis in each of a few rows, and walks along the first axis. What
// it loaded for one plane stays in registers for the next, so each plane is read from memory once.
#pragma once

#include "validation/gpu/workload/workload.hpp"

namespace wsesim::gpu {

constexpr int kStencilBlockThreads = 256;
constexpr int kMostRows = 4;

// A field in memory, with zeros around it as far as any thread reaches. Rows start on 128 bytes.
struct FieldLayout {
  explicit FieldLayout(const StencilWork& work);

  constexpr long long at(int x, int y, int z) const { return origin + x * plane + y * row + z; }

  int row_cells = 0;  // Those written: whole sectors of 32 bytes, which need not be read first.
  long long row = 0;
  long long plane = 0;
  long long origin = 0;
  long long size = 0;
};

struct StencilShape {
  int rows = 1;      // A thread's.
  int ahead = 0;     // Planes that it loads before they are needed.
  int prefetch = 0;  // How many planes beyond those it asks the L2 cache for, which takes no registers.
};

// The kernel is `step`. It takes each field, an output for each update that does not rotate, and the number
// of planes that a block walks.
std::string stencil_source(const StencilWork& work, StencilShape shape);

}  // namespace wsesim::gpu
