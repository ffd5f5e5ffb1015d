// What an optimised function costs: its instructions, with branches as they would be laid out, short branches
// predicated, and reloads where registers run out.
#pragma once

#include "kernels/csl/ir/flow.hpp"
#include "kernels/csl/ir/instructions.hpp"

namespace wsesim::csl::ir {

struct FunctionPrices {
  std::vector<Work> of_instruction;
  std::vector<Work> on_entry;  // Of each block: the branch that led there.
  int code_bytes = 0;
};

FunctionPrices price(const Function& function, const Module& module);

}  // namespace wsesim::csl::ir
