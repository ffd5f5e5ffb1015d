// Blocks and branches. A break, a return or the end of a branch is an arrival at the construct that it
// leaves. Where only one arrives, as always at compile time, its value stands as it is; several are merged.
#include <algorithm>

#include "kernels/csl/comptime/evaluator.hpp"

namespace wsesim::csl {

Value Evaluator::leave(const Node* target, Value value, bool continues) {
  if (!now_->has_left) now_->arrivals.push_back({target, continues, block_, std::move(value)});
  now_->has_left = true;
  return {types.no_return};
}

// Goes on from the arrivals at `target` since `mark`, and from the present point with the value `last`.
Value Evaluator::gather(std::size_t mark, const Node& target, Value last, bool continues) {
  std::vector<Arrival>& all = now_->arrivals;
  if (all.size() == mark) return now_->has_left ? Value{types.no_return} : last;
  leave(&target, std::move(last), continues);
  const auto is_other = [&](const Arrival& each) {
    return each.target != &target || each.continues != continues;
  };
  const auto first =
      all.size() == mark + 1
          ? all.end() - (is_other(all.back()) ? 0 : 1)
          : std::stable_partition(all.begin() + static_cast<std::ptrdiff_t>(mark), all.end(), is_other);
  if (first == all.end()) return {types.no_return};
  now_->has_left = false;
  if (first + 1 == all.end()) {
    block_ = first->block;
    Value only = std::move(first->value);
    all.pop_back();
    return only;
  }
  std::vector<Arrival> own(std::make_move_iterator(first), std::make_move_iterator(all.end()));
  all.erase(first, all.end());
  return merge(own);
}

Value Evaluator::merge(std::vector<Arrival>& arrivals) {
  const auto is_void = [&](const Arrival& each) { return each.value.type == types.void_type; };
  Value model = std::ranges::any_of(arrivals, is_void) ? nothing() : arrivals[0].value;
  for (const Arrival& arrival : arrivals) {
    if (model.type == types.void_type) break;
    const Type* type = common_type(model, arrival.value);
    if (type == nullptr)
      fail("the branches' types differ: '{}' and '{}'", name_of(model.type), name_of(arrival.value.type));
    if (type != model.type) model = {.type = type, .ir = 1};
  }

  std::vector<std::vector<Value>> leaves(arrivals.size());
  for (std::size_t index = 0; index < arrivals.size(); ++index) {
    block_ = arrivals[index].block;
    flatten(model.type == types.void_type ? model : coerce(arrivals[index].value, model.type), leaves[index]);
  }
  std::vector<int> variables;  // -1 for what all agree on.
  for (std::size_t leaf = 0; leaf < leaves[0].size(); ++leaf) {
    const bool agree =
        leaves[0][leaf].type->is_comptime_only &&
        std::ranges::all_of(leaves, [&](const std::vector<Value>& each) {
          return each[leaf].is_known() && each[leaf].formula == 0 && are_equal(each[leaf], leaves[0][leaf]);
        });
    variables.push_back(agree ? -1 : new_variables(1));
  }
  const int after = function_->add_block();
  for (std::size_t index = 0; index < arrivals.size(); ++index) {
    block_ = arrivals[index].block;
    for (std::size_t leaf = 0; leaf < variables.size(); ++leaf) {
      if (variables[leaf] >= 0)
        emit(ir::Op::Write, leaves[index][leaf].type, {leaves[index][leaf]}, variables[leaf]);
    }
    jump(after);
  }
  block_ = after;
  std::size_t next = 0;
  return assemble(model.type, [&](const Type* type) {
    const std::size_t leaf = next++;
    return variables[leaf] < 0 ? leaves[0][leaf] : emit(ir::Op::Read, type, {}, variables[leaf]);
  });
}

Value Evaluator::block(const Node& node) {
  const std::size_t mark = now_->arrivals.size();
  count_steps(std::ssize(node.children));
  for (const Node* statement : node.children) {
    evaluate(*statement);
    if (now_->has_left) break;
  }
  if (!node.text.empty()) return gather(mark, node, nothing());
  return {now_->has_left ? types.no_return : types.void_type};
}

Value Evaluator::either(const Node& node, const Value& condition, const std::function<Value(bool)>& arm) {
  if (condition.is_known()) return arm(truth_of(condition));
  const std::size_t mark = now_->arrivals.size();
  const auto [if_true, if_false] = branch(condition);
  ++now_->branch_depth;
  block_ = if_true;
  leave(&node, arm(true));
  now_->has_left = false;
  block_ = if_false;
  Value last = arm(false);
  --now_->branch_depth;
  return gather(mark, node, std::move(last));
}

Value Evaluator::conditional(const Node& node) {
  const Value condition = evaluate_as(node[0], types.boolean);
  const auto arm = [&](bool holds) {
    return node.children[holds ? 1 : 2] != nullptr ? evaluate(node[holds ? 1 : 2]) : nothing();
  };
  if (now_->has_left) return condition;
  return condition.is_known() ? arm(truth_of(condition)) : either(node, condition, arm);
}

Value Evaluator::logical(const Node& node) {
  const bool settles = node.kind == Node::Kind::Or;
  const Value left = evaluate_as(node[0], types.boolean);
  const auto arm = [&](bool holds) {
    return holds == settles ? truth(settles) : evaluate_as(node[1], types.boolean);
  };
  if (now_->has_left) return left;
  return left.is_known() ? arm(truth_of(left)) : either(node, left, arm);
}

Value Evaluator::choose(const Node& node) {
  const Value subject = evaluate(node[0]);
  const Type& type = *subject.type;
  expect(subject,
         type.is_integer() || type.kind == Type::Kind::Enum || type.kind == Type::Kind::Handle ||
             type.kind == Type::Kind::Bool,
         "an integer or an enum");
  std::vector<std::pair<const Node*, std::vector<Value>>> cases;
  std::set<Wide> seen;
  const Node* otherwise = nullptr;
  for (const Node* arm : node.from(1)) {
    if (arm->children.size() == 1) {
      otherwise = arm;
      continue;
    }
    cases.emplace_back(arm, std::vector<Value>());
    for (const Node* label : arm->from(1)) {
      cases.back().second.push_back(coerce(evaluate_now(*label), &type));
      if (!seen.insert(pinned(cases.back().second.back()).bits).second)
        throw CompileError(label->at, "this value already has a case");
    }
  }
  if (otherwise == nullptr) {
    const Wide possible = type.kind == Type::Kind::Enum ? std::ssize(type.fields)
                          : &type == types.direction    ? std::ssize(kDirectionNames)
                                                        : Wide{1} << std::min<int>(type.scalar.bits, 64);
    if (cases.empty() || std::ssize(seen) < possible)
      fail("this switch does not cover every value, and has no else");
    otherwise = cases.back().first;
    cases.pop_back();
  }

  std::function<Value(std::size_t)> from = [&](std::size_t index) {
    if (index == cases.size()) return evaluate((*otherwise)[0]);
    check_stack();
    Value matches;
    for (const Value& label : cases[index].second) {
      const Value equal = compare(Operator::Equal, subject, label);
      matches = matches.type == nullptr ? equal : binary(Operator::BitOr, matches, equal);
    }
    const Node& arm = *cases[index].first;
    return either(arm, matches, [&](bool holds) { return holds ? evaluate(arm[0]) : from(index + 1); });
  };
  return from(0);
}

}  // namespace wsesim::csl
