#include "kernels/csl/link/allocation.hpp"

#include <algorithm>

#include "kernels/csl/ir/flow.hpp"

namespace wsesim::csl {
namespace {

using ir::Op;
using ir::Ref;

// What a block hands to the phis that follow it.
std::vector<std::pair<Ref, Ref>> handed_over(const ir::Function& f, int block) {
  std::vector<std::pair<Ref, Ref>> phis_and_values;
  if (f.blocks[block].successors.size() != 1) return phis_and_values;
  const ir::Block& next = f.blocks[f.blocks[block].successors[0]];
  const auto from = std::ranges::find(next.predecessors, block) - next.predecessors.begin();
  for (const Ref ref : next.code) {
    if (f[ref].op == Op::Phi) phis_and_values.emplace_back(ref, f[ref].operands[from]);
  }
  return phis_and_values;
}

}  // namespace

Allocation allocate_registers(const ir::Function& f) {
  Allocation made{std::vector<Register>(f.instructions.size()), std::vector<int>(f.instructions.size())};
  const std::vector<int> block_of = ir::blocks_of(f);
  std::vector<bool> is_wide(f.instructions.size());
  std::size_t most_phis = 0;
  for (int block = 0; block < std::ssize(f.blocks); ++block) {
    const auto use = [&](Ref value) {
      ++made.uses[value];
      if (block_of[value] != block) is_wide[value] = true;
    };
    for (const Ref ref : f.blocks[block].code) {
      if (f[ref].op != Op::Phi) std::ranges::for_each(f[ref].operands, use);
    }
    const auto handed = handed_over(f, block);
    for (const auto& [phi, value] : handed) use(value);
    most_phis = std::max(most_phis, handed.size());
  }

  int count = f.parameters + 1;
  made.scratch = static_cast<Register>(count++);
  for (const ir::Block& block : f.blocks) {
    for (const Ref ref : block.code) {
      if (f[ref].op == Op::Parameter) {
        made.registers[ref] = static_cast<Register>(f[ref].number + 1);
      } else if (is_wide[ref] || f[ref].op == Op::Phi) {
        made.registers[ref] = static_cast<Register>(count++);
      }
    }
  }

  const int first_local = count;
  std::vector<std::size_t> last_use(f.instructions.size());  // Counted over all blocks.
  std::size_t position = 0;
  for (int block = 0; block < std::ssize(f.blocks); ++block) {
    const std::vector<Ref>& code = f.blocks[block].code;
    const std::size_t first = position;
    for (const Ref ref : code) {
      ++position;
      for (const Ref operand : f[ref].operands)
        last_use[operand] = f[ref].op == Op::Phi ? last_use[operand] : position;
    }
    const auto handed = handed_over(f, block);
    for (const auto& [phi, value] : handed) last_use[value] = position + 1;

    std::vector<Register> spare;
    int next = first_local;
    for (std::size_t here = first; const Ref ref : code) {
      ++here;
      for (const Ref operand : f[ref].operands) {
        const Register held = made.registers[operand];
        if (held >= first_local && last_use[operand] == here && std::ranges::find(spare, held) == spare.end())
          spare.push_back(held);
      }
      Register& own = made.registers[ref];
      if (own != 0) continue;
      const auto heir = std::ranges::find(handed, ref, &std::pair<Ref, Ref>::second);
      if (made.uses[ref] == 0 || f[ref].op == Op::Call || f[ref].op == Op::CallPointer) {
        own = made.scratch;
      } else if (heir != handed.end() && last_use[heir->first] <= here) {
        own = made.registers[heir->first];  // The phi's old value is spent, so this needs no move.
      } else if (spare.empty()) {
        own = static_cast<Register>(next++);
      } else {
        own = spare.back();
        spare.pop_back();
      }
    }
    count = std::max(count, next);
    ++position;
  }
  made.first_spare = static_cast<Register>(count);
  made.count = count + static_cast<int>(most_phis);
  return made;
}

}  // namespace wsesim::csl
