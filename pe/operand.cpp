#include "pe/operand.hpp"

#include <algorithm>

#include "sim/core/error.hpp"

namespace wsesim {

Operand Buffer::nested(int offset, std::initializer_list<Loop> loops) const {
  if (loops.size() == 0 || loops.size() > Operand::kMaxLoops) {
    throw ProgramError("an operand has 1 to {} loops, not {}", Operand::kMaxLoops, loops.size());
  }
  Operand operand = slice(offset, 0);
  operand.depth = static_cast<std::uint8_t>(loops.size());
  std::ranges::copy(loops, operand.loops.begin());
  return operand;
}

}  // namespace wsesim
