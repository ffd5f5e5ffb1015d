// Constant folding and its consequences for control flow.
#include <algorithm>

#include "kernels/csl/ir/optimize.hpp"

namespace wsesim::csl::ir {
namespace {

bool holds_all_of(Scalar wide, Scalar narrow) {
  if (wide.is_float() || narrow.is_float()) return wide == narrow;
  if (wide.is_signed() == narrow.is_signed()) return wide.bits >= narrow.bits;
  return wide.is_signed() && wide.bits > narrow.bits;
}

class Simplifier {
 public:
  explicit Simplifier(Function& function) : f_(function) {}

  // Whether another sweep may find more.
  bool sweep() {
    const Flow flow(f_);
    for (const int block : flow.order()) {
      for (const Ref ref : f_.blocks[block].code) {
        for (Ref& operand : f_[ref].operands) operand = replacements_(operand);
        switch (f_[ref].op) {
          case Op::Calculate: calculation(ref); break;
          case Op::Phi: phi(ref); break;
          case Op::Branch: branch(block, f_[ref]); break;
          case Op::CallPointer: call_through_pointer(f_[ref]); break;
          case Op::Load:
          case Op::Store: access(ref); break;
          default: break;
        }
      }
    }
    replacements_.apply(f_);
    return std::exchange(has_changed_, false);
  }

 private:
  bool is_constant(Ref ref) const { return f_[ref].op == Op::Constant; }
  bool is_plain(Ref ref) const { return is_constant(ref) && f_[ref].symbol == kNoSymbol; }
  Ref constant(Scalar type, std::uint64_t bits, int symbol = kNoSymbol) {
    return f_.add({.type = type, .number = bits, .symbol = symbol});
  }
  void replace(Ref ref, Ref by) {
    replacements_.replace(ref, by);
    has_changed_ = true;
  }

  bool fold_constants(Ref ref, Ref a, Ref b) {
    using enum Arithmetic;
    const Calculation calculation = f_[ref].calculation;
    const Arithmetic kind = calculation.kind;
    if (!is_constant(a) || !is_constant(b) || (calculation.divides_integers() && f_[b].number == 0))
      return false;
    const bool keeps_a =
        is_plain(b) && (kind == Add || kind == Moved || kind == WithExtent || kind == WithStride);
    const bool keeps_b = kind == WithAddress || (kind == Add && is_plain(a));
    if (!keeps_a && !keeps_b && !(is_plain(a) && is_plain(b))) return false;
    replace(ref, constant(f_[ref].type, calculate(calculation, f_[a].number, f_[b].number),
                          f_[keeps_b ? b : a].symbol));
    return true;
  }

  void calculation(Ref ref) {
    using enum Arithmetic;
    const Calculation calculation = f_[ref].calculation;
    const Scalar type = calculation.type;
    Arithmetic kind = calculation.kind;
    Ref a = f_[ref].operands.front();
    Ref b = f_[ref].operands.back();
    if (fold_constants(ref, a, b)) return;
    const bool keeps_value = kind == Reinterpret || (kind == Convert && !calculation.source.is_float());
    if (keeps_value && holds_all_of(type, f_[a].type)) return replace(ref, a);
    if (calculation.is_unary()) return;

    const bool commutes = kind == Add || kind == Multiply || kind == And || kind == Or || kind == Xor ||
                          kind == Equal || kind == NotEqual;
    if (commutes && is_constant(a)) std::swap(a, b);
    if (!type.is_float() && is_plain(b)) {
      if (kind == Subtract) std::tie(kind, b) = std::pair(Add, constant(type, type.wrap(-f_[b].number)));
      const std::uint64_t number = f_[b].number;
      if (number == 0 && (kind == Multiply || kind == And)) return replace(ref, constant(type, 0));
      const bool changes_nothing =
          number == 1 ? kind == Multiply || kind == Divide
                      : number == 0 && (kind == Add || kind == Or || kind == Xor || kind == ShiftLeft ||
                                        kind == ShiftRight || kind == Moved);
      if (changes_nothing && holds_all_of(type, f_[a].type)) return replace(ref, a);
    }
    if (const Instruction& inner = f_[a]; kind == Add && !type.is_float() && is_constant(b) &&
                                          inner.op == Op::Calculate && inner.calculation.kind == Add &&
                                          inner.type.bits >= type.bits && is_constant(inner.operands[1]) &&
                                          (is_plain(b) || is_plain(inner.operands[1]))) {
      const Ref first = inner.operands[1];
      a = inner.operands[0];
      b = constant(type, type.wrap(f_[first].number + f_[b].number),
                   std::max(f_[first].symbol, f_[b].symbol));
    }
    f_[ref].calculation.kind = kind;
    f_[ref].operands = {a, b};
  }

  // Older programs reach the configuration registers through pointers above the SRAM.
  void access(Ref ref) {
    constexpr std::uint64_t kFirstRegisterByte = 0xf000;
    const Ref address = f_[ref].operands[0];
    if (!is_plain(address) || f_[address].number < kFirstRegisterByte || f_[address].number > 0xffff ||
        f_[ref].type.bits != 16)
      return;
    const Ref word = constant(kU16, f_[address].number / 2);
    f_[ref].op = f_[ref].op == Op::Load ? Op::GetConfig : Op::SetConfig;
    f_[ref].operands[0] = word;
  }

  void phi(Ref ref) {
    Ref only = 0;
    for (const Ref operand : f_[ref].operands) {
      if (operand == ref || operand == only) continue;
      if (only != 0 && !(is_constant(only) && is_constant(operand) && f_[only].number == f_[operand].number &&
                         f_[only].symbol == f_[operand].symbol))
        return;
      only = operand;
    }
    replace(ref, only != 0 ? only : constant(f_[ref].type, 0));
  }

  void branch(int block, Instruction& branch) {
    std::vector<int>& successors = f_.blocks[block].successors;
    const Instruction& condition = f_[branch.operands[0]];
    if (condition.op == Op::Constant) {
      disconnect(f_, block, successors[condition.number != 0 ? 1 : 0]);
      branch = {.op = Op::Jump, .at = branch.at};
      has_changed_ = true;
    }
  }

  void call_through_pointer(Instruction& call) {
    if (!is_plain(call.operands.back())) return;
    // Only what the evaluator made from a function is sure to be one.
    const Instruction& address = f_[call.operands.back()];
    if (!address.is_function) return;
    call.op = Op::Call;
    call.number = address.number - 1;
    call.operands.pop_back();
  }

  Function& f_;
  Replacements replacements_;
  bool has_changed_ = false;
};

void join_blocks(Function& f) {
  const Flow flow(f);
  for (const int index : flow.order()) {
    Block& block = f.blocks[index];
    while (block.successors.size() == 1 && block.successors[0] != index &&
           f.blocks[block.successors[0]].predecessors.size() == 1) {
      const int next = block.successors[0];
      Block taken = std::exchange(f.blocks[next], {});
      block.code.pop_back();
      block.code.insert(block.code.end(), taken.code.begin(), taken.code.end());
      block.successors = std::move(taken.successors);
      for (const int after : block.successors)
        std::ranges::replace(f.blocks[after].predecessors, next, index);
    }
  }
}

void drop_unused(Function& f) {
  std::vector<bool> is_used(f.instructions.size());
  std::vector<Ref> open;
  for (const Block& block : f.blocks) {
    std::ranges::copy_if(block.code, std::back_inserter(open),
                         [&](Ref ref) { return has_effect(f[ref].op); });
  }
  while (!open.empty()) {
    const Ref ref = open.back();
    open.pop_back();
    if (is_used[ref]) continue;
    is_used[ref] = true;
    open.insert(open.end(), f[ref].operands.begin(), f[ref].operands.end());
  }
  for (Block& block : f.blocks) std::erase_if(block.code, [&](Ref ref) { return !is_used[ref]; });
}

// A branch whose sides do nothing, and then meet, chooses nothing.
bool drop_idle_branches(Function& f) {
  bool has_dropped = false;
  for (int index = 0; index < std::ssize(f.blocks); ++index) {
    if (f.blocks[index].successors.size() != 2) continue;
    const Block& yes = f.blocks[f.blocks[index].successors[0]];
    const Block& no = f.blocks[f.blocks[index].successors[1]];
    if (yes.code.size() != 1 || no.code.size() != 1 || yes.successors.size() != 1 ||
        yes.successors != no.successors)
      continue;
    if (f[f.blocks[yes.successors[0]].code[0]].op == Op::Phi) continue;
    f[f.blocks[index].code.back()].operands[0] = f.add({.type = kBool, .number = 1});
    has_dropped = true;
  }
  return has_dropped;
}

}  // namespace

void remove_unreachable_blocks(Function& f) {
  const Flow flow(f);
  for (int index = 0; index < std::ssize(f.blocks); ++index) {
    if (flow.rank(index) >= 0) continue;
    while (!f.blocks[index].successors.empty()) disconnect(f, index, f.blocks[index].successors.back());
    f.blocks[index].code.clear();
  }
}

void simplify(Function& function) {
  Simplifier simplifier(function);
  do {
    do {
      remove_unreachable_blocks(function);
    } while (simplifier.sweep());
    join_blocks(function);
    drop_unused(function);
  } while (drop_idle_branches(function));
}

}  // namespace wsesim::csl::ir
