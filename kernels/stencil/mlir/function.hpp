// Follows a stencil function through one time step, and writes down what it stores in each buffer.
#pragma once

#include "kernels/stencil/mlir/values.hpp"

namespace wsesim::stencil::mlir {

struct Store {
  const Operation* op = nullptr;
  int root = kNoNode;
  std::vector<Size> bounds;  // The first cell on each axis, and then the ends.
};

// The stores that all read the buffers as they were before any of them.
struct Stores {
  Nodes nodes;  // A read's index is its buffer.
  std::map<int, Store> by_buffer;
};

struct Function {
  const Operation* op = nullptr;
  std::vector<Argument> buffers;  // Each has the name that the time loop gives it.
  std::vector<Stores> stages;
  std::map<int, int> handed_on;  // For each buffer of the loop, the one whose values it has in the next step.
  Size steps = 1;
};

Function follow(const Source& source, const Operation& function);

}  // namespace wsesim::stencil::mlir
