#include "kernels/csl/ir/pricing.hpp"

#include <algorithm>

namespace wsesim::csl::ir {
namespace {

constexpr Work kFallsThrough{.branches = 1};
constexpr Work kTaken{.taken_branches = 1};

class Pricer {
 public:
  Pricer(const Function& function, const Module& module)
      : f_(function), flow_(function), block_of_(blocks_of(function)), is_settled_(function.blocks.size()) {
    prices_.of_instruction.resize(f_.instructions.size());
    prices_.on_entry.resize(f_.blocks.size());
    for (const Block& block : f_.blocks) {
      for (const Ref ref : block.code) {
        const Op op = f_[ref].op;
        prices_.of_instruction[ref] = machine_work(f_, f_[ref], module);
        size_ += code_size(prices_.of_instruction[ref]) +
                 (op == Op::Vector || op == Op::Timer || op == Op::Timestamp ? 1 : 0);
      }
    }
  }

  FunctionPrices run() {
    set_constants_for_phis();
    for (const int block : flow_.order()) predicate(block);
    for (const Loop& loop : flow_.loops()) rotate(loop);
    lay_out_branches();
    reload_spills();
    prices_.code_bytes = size_ * kInstructionBytes;
    return std::move(prices_);
  }

 private:
  Work& at_end(int block) { return prices_.of_instruction[f_.blocks[block].code.back()]; }
  int instructions_in(int block) const {
    int count = 0;
    for (const Ref ref : f_.blocks[block].code)
      count += instruction_count(prices_.of_instruction[ref]) + (f_[ref].op == Op::Vector ? 1 : 0);
    return count;
  }

  // Other values are taken to be in the phi's register already.
  void set_constants_for_phis() {
    for (const Block& block : f_.blocks) {
      for (const Ref ref : block.code) {
        for (std::size_t from = 0; f_[ref].op == Op::Phi && from < block.predecessors.size(); ++from) {
          if (f_[f_[ref].operands[from]].op != Op::Constant) continue;
          ++at_end(block.predecessors[from]).integers;
          ++size_;
        }
      }
    }
  }

  // Both sides of a short `if` are issued, and no branch.
  void predicate(int block) {
    constexpr int kLongest = 4;
    const std::vector<int>& sides = f_.blocks[block].successors;
    if (sides.size() != 2 || f_.blocks[sides[0]].successors.size() != 1 ||
        f_.blocks[sides[0]].successors != f_.blocks[sides[1]].successors)
      return;
    const auto is_simple = [&](Ref ref) {
      return !has_effect(f_[ref].op) || f_[ref].op == Op::Store || f_[ref].op == Op::Jump;
    };
    if (instructions_in(sides[0]) + instructions_in(sides[1]) > kLongest) return;
    if (!std::ranges::all_of(f_.blocks[sides[0]].code, is_simple) ||
        !std::ranges::all_of(f_.blocks[sides[1]].code, is_simple))
      return;
    for (const int side : sides) {
      for (const Ref ref : f_.blocks[side].code)
        at_end(block) += std::exchange(prices_.of_instruction[ref], {});
      is_settled_[side] = true;
    }
    if (instruction_count(at_end(block)) == 0) at_end(block).integers = 1;
    is_settled_[block] = true;
  }

  // A loop's test moves to its foot, so a turn takes one branch and no jump. The hardware repeats a @map.
  void rotate(const Loop& loop) {
    for (const int block : loop.blocks) {
      const std::vector<int>& sides = f_.blocks[block].successors;
      if (sides.size() != 2 || is_settled_[block] || !flow_.dominates(block, loop.latch)) continue;
      const auto is_inside = [&](int side) {
        return std::ranges::binary_search(loop.blocks, flow_.rank(side), {},
                                          [&](int each) { return flow_.rank(each); });
      };
      if (is_inside(sides[0]) && is_inside(sides[1])) continue;
      const bool is_counted = f_[f_[f_.blocks[block].code.back()].operands[0]].is_free;
      for (const int side : sides)
        prices_.on_entry[side] = is_inside(side) && !is_counted ? kTaken : kFallsThrough;
      is_settled_[block] = is_settled_[loop.latch] = true;
      ++size_;
      return;
    }
  }

  // Blocks lie in the flow's order. One that only jumps on takes no room, as its branch goes straight there.
  void lay_out_branches() {
    const auto is_hollow = [&](int block) {
      return f_.blocks[block].successors.size() == 1 && f_.blocks[block].predecessors.size() == 1 &&
             instructions_in(block) == 0;
    };
    std::vector<bool> hollow(f_.blocks.size());
    for (const int block : flow_.order()) hollow[block] = is_hollow(block);
    int next = -1;
    for (auto each = flow_.order().rbegin(); each != flow_.order().rend(); ++each) {
      const int block = *each;
      const std::vector<int>& sides = f_.blocks[block].successors;
      if (!is_settled_[block] && !hollow[block] && sides.size() == 2) {
        const int skipped = hollow[sides[0]] ? 0 : 1;
        prices_.on_entry[sides[skipped]] = kTaken;
        prices_.on_entry[sides[1 - skipped]] = kFallsThrough;
        ++size_;
      } else if (!is_settled_[block] && !hollow[block] && sides.size() == 1 && sides[0] != next) {
        at_end(block) += kTaken;
        ++size_;
      }
      if (!hollow[block]) next = block;
    }
  }

  // Where more is live than the registers hold, that share of the values that a block uses is loaded again.
  void reload_spills() {
    constexpr int kRegisters = 14;
    std::vector<std::vector<int>> users(f_.instructions.size());
    for (const int block : flow_.order()) {
      for (const Ref ref : f_.blocks[block].code) {
        for (std::size_t index = 0; const Ref operand : f_[ref].operands) {
          users[operand].push_back(f_[ref].op == Op::Phi ? f_.blocks[block].predecessors[index] : block);
          ++index;
        }
      }
    }
    std::vector<int> live_words(f_.blocks.size());
    std::vector<int> used_values(f_.blocks.size());
    std::vector<Ref> marked_for(f_.blocks.size());
    for (Ref ref = 1; ref < users.size(); ++ref) {
      const Instruction& each = f_[ref];
      if (each.op == Op::Constant || each.op == Op::PeConstant || each.op == Op::FrameAddress ||
          each.type == kDescriptor)
        continue;
      std::vector<int>& open = users[ref];
      open.erase(std::unique(open.begin(), open.end()), open.end());
      for (const int block : open)
        used_values[block] += block != block_of_[ref] || each.op == Op::Phi ? 1 : 0;
      if (each.op == Op::Phi) live_words[block_of_[ref]] += words_of(each.type);
      while (!open.empty()) {
        const int block = open.back();
        open.pop_back();
        if (block == block_of_[ref] || std::exchange(marked_for[block], ref) == ref) continue;
        live_words[block] += words_of(each.type);
        open.insert(open.end(), f_.blocks[block].predecessors.begin(), f_.blocks[block].predecessors.end());
      }
    }
    for (const int block : flow_.order()) {
      if (live_words[block] <= kRegisters) continue;
      const int reloads = used_values[block] * (live_words[block] - kRegisters) / live_words[block];
      prices_.of_instruction[f_.blocks[block].code.front()].loads += reloads;
      size_ += reloads;
    }
  }

  const Function& f_;
  const Flow flow_;
  const std::vector<int> block_of_;
  std::vector<bool> is_settled_;  // Whether a block's last instruction has its price.
  FunctionPrices prices_;
  int size_ = 0;
};

}  // namespace

FunctionPrices price(const Function& function, const Module& module) {
  return Pricer(function, module).run();
}

}  // namespace wsesim::csl::ir
