// Work that need not be repeated: common subexpressions, loads of what is already at hand, and what a loop
// never changes.
#include <algorithm>
#include <map>

#include "kernels/csl/ir/optimize.hpp"

namespace wsesim::csl::ir {
namespace {

// The memory that an instruction touches.
struct Reach {
  int symbol = kNoSymbol;
  Ref base = 0;  // What varies in its address; 0 if nothing does.
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

Reach reach_of(const Function& f, const Instruction& access) {
  const bool is_block = access.op == Op::Copy || access.op == Op::Clear;
  Reach reach{access.symbol, access.operands[0], 0,
              is_block ? static_cast<std::int64_t>(access.number) : access.type.bytes()};
  const Instruction* fixed = &f[reach.base];
  if (fixed->op == Op::Constant) {
    reach.base = 0;
  } else if (fixed->op == Op::Calculate && fixed->calculation.kind == Arithmetic::Add &&
             f[fixed->operands[1]].op == Op::Constant) {
    reach.base = fixed->operands[0];
    fixed = &f[fixed->operands[1]];
  } else {
    return reach;
  }
  reach.offset = static_cast<std::int64_t>(fixed->number);
  if (fixed->symbol != kNoSymbol) reach.symbol = fixed->symbol;
  return reach;
}

bool is_private(const Reach& reach, const Module& module) {
  return reach.symbol != kNoSymbol && !module.symbols[reach.symbol].escapes;
}

// Whether a load may give something else after the instruction. Microthreads write while a task waits.
bool may_change(const Function& f, const Instruction& writer, const Reach& read, const Module& module) {
  if (writer.op == Op::Call || writer.op == Op::CallPointer) return true;
  if (writer.op != Op::Store && writer.op != Op::Copy && writer.op != Op::Clear) {
    const bool waits = writer.op == Op::ReadElement || writer.op == Op::Timer || writer.op == Op::GetConfig;
    return (writes_memory(writer.op) || waits) && !is_private(read, module);
  }
  const Reach written = reach_of(f, writer);
  if (written.symbol != read.symbol) {
    const bool are_named = written.symbol != kNoSymbol && read.symbol != kNoSymbol;
    return !are_named && !is_private(read, module) && !is_private(written, module);
  }
  // Offsets wrap, so they are compared in the narrowest address width.
  const auto gap = static_cast<std::uint16_t>(written.offset - read.offset);
  return written.base != read.base || gap < read.bytes || 0x10000 - gap < written.bytes;
}

struct Held {
  Ref access;  // A load or a store.
  Ref value;
  friend bool operator==(const Held&, const Held&) = default;
};

std::array<std::uint64_t, 4> identity_of(const Instruction& each) {
  const auto code_of = [](Scalar scalar) {
    return static_cast<std::uint64_t>(scalar.format) << 8 | scalar.bits;
  };
  const std::uint64_t kind =
      static_cast<std::uint64_t>(each.op) << 8 | static_cast<std::uint64_t>(each.calculation.kind);
  const std::uint64_t operands =
      each.operands.empty() ? 0 : std::uint64_t{each.operands.front()} << 32 | each.operands.back();
  return {kind << 32 | code_of(each.type) << 16 | code_of(each.calculation.source), operands, each.number,
          static_cast<std::uint64_t>(each.symbol) << 1 | (each.is_function ? 1 : 0)};
}

}  // namespace

void share_results(Function& f, const Module& module) {
  constexpr std::size_t kMostHeld = 16;  // A PE has no more registers.
  const Flow flow(f);
  Replacements replacements;
  std::map<std::array<std::uint64_t, 4>, std::pair<Ref, int>> latest;
  const auto share = [&](Ref ref, int block) {
    auto& [earlier, its_block] = latest[identity_of(f[ref])];
    if (earlier == 0 || !flow.dominates(its_block, block))
      std::tie(earlier, its_block) = std::pair(ref, block);
    return earlier;
  };

  std::vector<std::vector<Held>> held_after(f.blocks.size());
  for (const int block : flow.order()) {
    const std::vector<int>& from = f.blocks[block].predecessors;
    std::vector<Held> held = from.empty() ? std::vector<Held>() : held_after[from[0]];
    for (const int other : from)
      std::erase_if(held, [&](Held each) {
        return std::ranges::find(held_after[other], each) == held_after[other].end();
      });

    for (const Ref ref : f.blocks[block].code) {
      Instruction& each = f[ref];
      for (Ref& operand : each.operands)
        operand = f[operand].op == Op::Constant ? share(operand, 0) : replacements(operand);
      if (is_pure(each.op)) {
        if (const Ref first = share(ref, block); first != ref) replacements.replace(ref, first);
      } else if (each.op == Op::Load) {
        const auto same = std::ranges::find_if(held, [&](Held other) {
          return f[other.access].operands[0] == each.operands[0] && f[other.access].type == each.type;
        });
        same != held.end() ? replacements.replace(ref, same->value) : held.push_back({ref, ref});
      } else if (has_effect(each.op)) {
        std::erase_if(held,
                      [&](Held other) { return may_change(f, each, reach_of(f, f[other.access]), module); });
        if (each.op == Op::Store) held.push_back({ref, each.operands[1]});
      }
      if (held.size() > kMostHeld) held.erase(held.begin());
    }
    held_after[block] = std::move(held);
  }
  replacements.apply(f);
}

void hoist_invariants(Function& f, const Module& module) {
  const Flow flow(f);
  std::vector<int> block_of = blocks_of(f);
  std::vector<int> innermost(f.blocks.size(), -1);
  for (const Loop& loop : flow.loops()) {
    std::vector<Ref> effects;
    for (const int block : loop.blocks) {
      innermost[block] = loop.head;
      std::ranges::copy_if(f.blocks[block].code, std::back_inserter(effects),
                           [&](Ref ref) { return has_effect(f[ref].op); });
    }
    const auto can_move = [&](Ref ref, int block) {
      Instruction& each = f[ref];
      if (!is_pure(each.op) && each.op != Op::Load) return false;
      if (std::ranges::any_of(each.operands,
                              [&](Ref operand) { return innermost[block_of[operand]] == loop.head; }))
        return false;
      if (each.op == Op::Calculate) {
        const Instruction& divisor = f[each.operands.back()];
        if (each.calculation.divides_integers()) return divisor.op == Op::Constant && divisor.number != 0;
        return each.calculation.kind < Arithmetic::SquareRoot || flow.dominates(block, loop.latch);
      }
      if (each.op != Op::Load) return true;
      const Reach reach = reach_of(f, each);
      if (std::ranges::any_of(effects, [&](Ref effect) { return may_change(f, f[effect], reach, module); }))
        return false;
      // A loop may be polling what a microthread writes. So such a load stays, but is priced as if it had
      // gone.
      const bool is_safe = is_private(reach, module) && reach.base == 0;
      each.is_free |= !is_safe;
      return is_safe;
    };
    std::vector<Ref> moved;
    for (const int block : loop.blocks) {
      std::vector<Ref> left;
      for (const Ref ref : f.blocks[block].code) {
        const bool moves = can_move(ref, block);
        if (moves) block_of[ref] = loop.entry;
        (moves ? moved : left).push_back(ref);
      }
      f.blocks[block].code = std::move(left);
    }
    std::vector<Ref>& entry = f.blocks[loop.entry].code;
    entry.insert(entry.end() - 1, moved.begin(), moved.end());
  }
}

}  // namespace wsesim::csl::ir
