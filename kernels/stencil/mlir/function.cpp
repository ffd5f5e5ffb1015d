#include "kernels/stencil/mlir/function.hpp"

#include <cmath>
#include <set>

namespace wsesim::stencil::mlir {
namespace {

using Is = Meaning::Kind;

constexpr int kMaxApplyDepth = 64;

std::vector<Size> sizes_in(const Operation& op) {
  std::vector<Size> sizes;
  for (const std::string& text : op.literals) {
    if (text.starts_with('#')) sizes.emplace_back();
    if (text.find_first_not_of("-0123456789") == std::string::npos)
      sizes.emplace_back(std::strtoll(text.c_str(), nullptr, 10));
  }
  return sizes;
}

class Follower {
 public:
  Follower(const Source& source, const Operation& function) : source_(source) {
    found_.op = &function;
    Scope scope;
    for (const Argument& argument : function.arguments) {
      scope[argument.name] = {argument.type == "!stencil.field" ? Is::Buffer : Is::Opaque, 0,
                              static_cast<int>(found_.buffers.size())};
      if (argument.type == "!stencil.field") found_.buffers.push_back(argument);
    }
    versions_.resize(found_.buffers.size());
    found_.stages.emplace_back();
    follow_block(function.body, scope);
  }

  Function result() && { return std::move(found_); }

 private:
  Stores& stage() { return found_.stages.back(); }

  const Meaning& operand_of_kind(const Operation& op, std::size_t index, const Scope& scope,
                                 bool is_buffer) const {
    const Meaning& meaning = source_.operand(op, index, scope);
    if (is_buffer ? meaning.kind != Is::Buffer : meaning.kind != Is::Loaded && meaning.kind != Is::Applied)
      source_.fail(op, op.operands[index] +
                           (is_buffer ? " is no field that the function was given" : " is no stencil.temp"));
    return meaning;
  }

  void follow_block(const std::vector<Operation>& block, Scope& scope) {
    for (const Operation& op : block) {
      Meaning meaning;
      if (op.name.starts_with("arith.") || op.name.starts_with("math.")) {
        Nodes unused;
        meaning = source_.compute(op, scope, unused);
      } else if (op.name == "stencil.cast" || op.name == "stencil.buffer") {
        meaning = operand_of_kind(op, 0, scope, op.name == "stencil.cast");
      } else if (op.name == "stencil.load") {
        const int buffer = operand_of_kind(op, 0, scope, true).index;
        meaning = {Is::Loaded, 0, buffer, versions_[buffer]};
      } else if (op.name == "stencil.apply") {
        meaning = {.kind = Is::Applied, .apply = &op, .scope = scope_of_apply(op, scope)};
      } else if (op.name == "stencil.store") {
        store(op, scope);
      } else if (op.name == "scf.for") {
        follow_loop(op, scope);
      } else if (op.name != "func.return" && op.name != "return" && op.name != "scf.yield" &&
                 !is_timer(op, scope)) {
        source_.fail(op, "this operation is not supported");
      }
      for (const std::string& result : op.results) {
        scope[result] = meaning;
        meaning.index += meaning.kind == Is::Applied ? 1 : 0;
      }
    }
  }

  // Calls and stores that touch no field, such as those of a timer, do not matter.
  bool is_timer(const Operation& op, const Scope& scope) const {
    if (op.name != "func.call" && op.name != "llvm.store") return false;
    for (std::size_t index = 0; index < op.operands.size(); ++index) {
      if (source_.operand(op, index, scope).kind >= Is::Buffer) return false;
    }
    return true;
  }

  std::shared_ptr<const Scope> scope_of_apply(const Operation& op, const Scope& outer) const {
    if (op.operands.size() != op.arguments.size() || op.results.empty())
      source_.fail(
          op, "only the form that takes a stencil.temp for each argument, and gives others, is supported");
    auto scope = std::make_shared<Scope>();
    for (const Operation& inner : op.body) {
      for (const std::string& name : inner.operands) {
        if (outer.contains(name)) scope->emplace(name, outer.at(name));
      }
    }
    for (std::size_t index = 0; index < op.operands.size(); ++index)
      (*scope)[op.arguments[index].name] = source_.operand(op, index, outer);
    return scope;
  }

  void follow_loop(const Operation& loop, Scope scope) {
    if (has_loop_ || !stage().by_buffer.empty())
      source_.fail(loop, "there can be only one time loop, which holds every stencil.store");
    if (loop.arguments.size() + 2 != loop.operands.size())
      source_.fail(loop, "its operands do not match its arguments");
    std::array<Meaning, 3> range;
    for (std::size_t index = 0; index < range.size(); ++index) {
      range[index] = source_.operand(loop, index, scope);
      if (range[index].kind != Is::Number) found_.steps.reset();
    }
    if (found_.steps)
      found_.steps =
          std::llround(std::fmin(std::ceil((range[1].number - range[0].number) / range[2].number), 1e18));
    std::vector<int> buffers;
    for (std::size_t index = 3; index < loop.operands.size(); ++index)
      buffers.push_back(operand_of_kind(loop, index, scope, true).index);
    scope[loop.arguments[0].name] = {};
    for (std::size_t index = 0; index < buffers.size(); ++index) {
      scope[loop.arguments[index + 1].name] = {Is::Buffer, 0, buffers[index]};
      found_.buffers[buffers[index]].name = loop.arguments[index + 1].name;
    }
    has_loop_ = true;
    follow_block(loop.body, scope);
    is_after_loop_ = true;
    std::set<int> yielded;
    for (std::size_t index = 0; index < buffers.size() && !loop.body.empty(); ++index)
      yielded.insert(found_.handed_on[buffers[index]] =
                         operand_of_kind(loop.body.back(), index, scope, true).index);
    if (yielded != std::set(buffers.begin(), buffers.end()))
      source_.fail(loop, "it must yield each of its buffers once");
  }

  // A store that reads what an earlier one wrote, or writes that buffer again, begins a new stage.
  void store(const Operation& op, const Scope& scope) {
    if (is_after_loop_) source_.fail(op, "every stencil.store must lie within the time loop");
    const Meaning& temp = operand_of_kind(op, 0, scope, false);
    const int buffer = operand_of_kind(op, 1, scope, true).index;
    needs_new_stage_ = stage().by_buffer.contains(buffer);
    int root = value_at(op, temp, {}, 0);
    if (needs_new_stage_) {
      found_.stages.emplace_back();
      known_.clear();
      root = value_at(op, temp, {}, 0);
    }
    stage().by_buffer[buffer] = {&op, root, sizes_in(op)};
    ++versions_[buffer];
  }

  int node_of(const Operation& op, const Node& node) {
    try {
      return append(stage().nodes, node);
    } catch (const InputError& error) {
      source_.fail(op, error.what());
    }
  }

  int value_at(const Operation& user, const Meaning& temp, Triple offset, int depth) {
    if (std::ranges::any_of(offset, [](int cells) { return std::abs(cells) > kMaxOffset; }))
      source_.fail(user, fmt::format("an offset is at most {}", kMaxOffset));
    if (temp.kind == Is::Applied) {
      if (depth > kMaxApplyDepth)
        source_.fail(user, fmt::format("it depends on a chain of over {} others", kMaxApplyDepth));
      const std::pair key(temp.apply, offset);
      if (!known_.contains(key)) known_[key] = expand(*temp.apply, *temp.scope, offset, depth);
      return known_[key][temp.index];
    }
    const bool is_stored_here = stage().by_buffer.contains(temp.index);
    if (temp.version < versions_[temp.index] - (is_stored_here ? 1 : 0))
      source_.fail(user, "it reads a stencil.load of a field that an earlier stage has since stored to");
    needs_new_stage_ = needs_new_stage_ || (is_stored_here && temp.version == versions_[temp.index]);
    return node_of(user, {.kind = Node::Kind::Read, .index = temp.index, .offset = offset});
  }

  Meaning access(const Operation& op, const Scope& scope, Triple shift, int depth) {
    const Meaning& temp = operand_of_kind(op, 0, scope, false);
    const std::vector<Size> offset = sizes_in(op);
    if (2 * offset.size() != found_.buffers.front().bounds.size() || std::ranges::count(offset, Size{}) > 0)
      source_.fail(op, "expected one whole number for each axis of the fields");
    for (std::size_t axis = 0; axis < offset.size() && axis < kAxes; ++axis)
      shift[axis] +=
          static_cast<int>(std::clamp<std::int64_t>(*offset[axis], -4 * kMaxOffset, 4 * kMaxOffset));
    return {Is::Node, 0, value_at(op, temp, shift, depth + 1)};
  }

  // The nodes of an apply's results, at an offset.
  std::vector<int> expand(const Operation& apply, Scope scope, Triple shift, int depth) {
    const bool is_repeat =
        std::ranges::any_of(known_, [&](const auto& known) { return known.first.first == &apply; });
    for (const Operation& op : apply.body) {
      if (op.name == "stencil.return" && op.operands.size() == apply.results.size()) {
        std::vector<int> roots;
        for (std::size_t index = 0; index < op.operands.size(); ++index) {
          const Meaning& value = source_.operand(op, index, scope);
          if (value.kind != Is::Node && value.kind != Is::Number)
            source_.fail(op, op.operands[index] + " is neither a constant nor computed from fields");
          roots.push_back(value.kind == Is::Node ? value.index : node_of(op, {.number = value.number}));
        }
        return roots;
      }
      const bool is_access = op.name == "stencil.access" && op.results.size() == 1;
      if (!is_access && !op.name.starts_with("arith.") && !op.name.starts_with("math."))
        source_.fail(op, "this operation is not supported");
      const Meaning value =
          is_access ? access(op, scope, shift, depth) : source_.compute(op, scope, stage().nodes);
      if (!is_access && is_repeat && value.kind == Is::Node) stage().nodes[value.index].is_repeat = true;
      scope[op.results[0]] = value;
    }
    source_.fail(apply, "it must end with a stencil.return of one value for each result");
  }

  const Source& source_;
  Function found_;
  std::vector<int> versions_;                                              // By buffer.
  std::map<std::pair<const Operation*, Triple>, std::vector<int>> known_;  // In this stage.
  bool needs_new_stage_ = false;
  bool has_loop_ = false;
  bool is_after_loop_ = false;
};

}  // namespace

Function follow(const Source& source, const Operation& function) {
  return Follower(source, function).result();
}

}  // namespace wsesim::stencil::mlir
