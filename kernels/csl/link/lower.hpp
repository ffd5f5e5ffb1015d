// Turns optimised IR into bytecode, with its bills.
#pragma once

#include <map>

#include "kernels/csl/vm/image.hpp"

namespace wsesim::csl {

// Numbers the source lines that code comes from, in Executable::lines.
class LineNumbers {
 public:
  explicit LineNumbers(std::vector<Position>& lines) : lines_(lines) {}
  std::uint32_t operator()(Position at);

 private:
  std::vector<Position>& lines_;
  std::map<std::pair<const SourceFile*, int>, std::uint32_t> numbers_;
};

// Every constant must have its symbol's address added. Returns the bytes of machine code.
int lower(ir::Module& module, const Costs& costs, LineNumbers& lines, Bytecode& bytecode);

}  // namespace wsesim::csl
