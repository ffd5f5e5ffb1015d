// Gives a function's values the bytecode's registers. A wafer has a frame for every waiting task, so values
// that live within one block share theirs.
#pragma once

#include "kernels/csl/vm/bytecode.hpp"

namespace wsesim::csl {

struct Allocation {
  std::vector<Register> registers;  // By instruction.
  std::vector<int> uses;            // The same.
  Register scratch = 0;             // Takes results that nothing uses, and constants on their way.
  Register first_spare = 0;         // From here on, for the phis of one block.
  int count = 0;
};

Allocation allocate_registers(const ir::Function& function);

}  // namespace wsesim::csl
