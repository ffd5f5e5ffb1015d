// Turns variables into single assignments. A read looks back through the blocks for the last write, and puts
// a phi wherever paths join; simplify() then drops those that choose nothing.
#include <unordered_map>

#include "kernels/csl/ir/optimize.hpp"

namespace wsesim::csl::ir {
namespace {

class Promoter {
 public:
  explicit Promoter(Function& function) : function_(function), phis_(function.blocks.size()) {}

  void run() {
    std::vector<std::pair<int, Ref>> open_reads;
    for (int index = 0; index < std::ssize(function_.blocks); ++index) {
      for (const Ref ref : function_.blocks[index].code) {
        const Instruction& each = function_[ref];
        if (each.op == Op::Write) {
          at_end_[key(index, each.number)] = each.operands[0];
          replacements_.replace(ref, each.operands[0]);
        } else if (each.op == Op::Read) {
          const auto [known, is_first] = at_end_.try_emplace(key(index, each.number), ref);
          is_first ? void(open_reads.emplace_back(index, ref)) : replacements_.replace(ref, known->second);
        }
      }
    }
    for (const auto& [block, read] : open_reads) replacements_.replace(read, at_start(block, read));
    while (!unfilled_.empty()) {
      const auto [block, phi] = unfilled_.back();
      unfilled_.pop_back();
      for (const int from : function_.blocks[block].predecessors) {
        const auto known = at_end_.find(key(from, function_[phi].number));
        const Ref value = known != at_end_.end() ? known->second : at_start(from, phi);
        function_[phi].operands.push_back(value);
      }
    }
    for (std::size_t index = 0; index < phis_.size(); ++index) {
      std::vector<Ref>& code = function_.blocks[index].code;
      code.insert(code.begin(), phis_[index].begin(), phis_[index].end());
    }
    replacements_.apply(function_);
  }

 private:
  static std::uint64_t key(int block, std::uint64_t variable) {
    return variable << 32 | static_cast<std::uint32_t>(block);
  }

  // `model` gives the variable and its type.
  Ref at_start(int block, Ref model) {
    const std::uint64_t variable = function_[model].number;
    while (function_.blocks[block].predecessors.size() == 1) {
      block = function_.blocks[block].predecessors[0];
      if (const auto known = at_end_.find(key(block, variable)); known != at_end_.end()) return known->second;
    }
    Instruction made{.type = function_[model].type, .at = function_[model].at};
    if (function_.blocks[block].predecessors.empty()) return function_.add(made);
    made.op = Op::Phi;
    made.number = variable;
    const Ref phi = function_.add(made);
    phis_[block].push_back(phi);
    unfilled_.emplace_back(block, phi);
    at_end_.try_emplace(key(block, variable), phi);
    return phi;
  }

  Function& function_;
  Replacements replacements_;
  std::unordered_map<std::uint64_t, Ref> at_end_;
  std::vector<std::vector<Ref>> phis_;
  std::vector<std::pair<int, Ref>> unfilled_;
};

}  // namespace

void promote_variables(Function& function) { Promoter(function).run(); }

}  // namespace wsesim::csl::ir
