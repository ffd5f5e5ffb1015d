// Lowering as a programmer would do it. Each expression first becomes weighted sums, with a statement of its
// own for each product of fields, each function and each shared `let`. A sum then adds the terms that share a
// coefficient before it multiplies, and takes its local terms first, so that arrivals can be added to it as
// they come.
#include <cmath>
#include <optional>

#include "kernels/stencil/schedule/lowering.hpp"

namespace wsesim::stencil {
namespace {

struct Term {
  Value value;
  double weight = 1;
  int scalar = kNoScalar;  // A further factor, which is known only at run time.

  bool is_plain() const { return weight == 1 && scalar == kNoScalar; }
};
using Terms = std::vector<Term>;

struct Sum {
  Terms terms;
  double constant = 0;

  Sum scaled(double by) && {
    for (Term& term : terms) term.weight *= by;
    std::erase_if(terms, [](const Term& term) { return term.weight == 0; });
    constant *= by;
    return std::move(*this);
  }
  Sum plus(const Sum& other) && {
    for (const Term& term : other.terms) {
      const auto like = std::ranges::find_if(
          terms, [&](const Term& known) { return known.value == term.value && known.scalar == term.scalar; });
      if (like == terms.end()) {
        terms.push_back(term);
      } else if ((like->weight += term.weight) == 0) {
        terms.erase(like);
      }
    }
    constant += other.constant;
    return std::move(*this);
  }
};

// Statement i computes temporary i, or an output. One that is no sum has its operands as terms.
struct Statement {
  Node::Kind kind = Node::Kind::Add;
  Sum sum;
  Value to;
  Box region;
};

class Statements {
 public:
  Statements(const Workload& work, const Stage& stage)
      : work_(work), users_(stage.nodes.size()), sums_(stage.nodes.size()) {
    for (const Node& node : stage.nodes) {
      for (const int operand : node.operands()) {
        if (operand != kNoNode) ++users_[operand];
      }
    }
    for (const Output& output : stage.outputs) ++users_[output.root];
    for (std::size_t node = 0; node < stage.nodes.size(); ++node) {
      Sum sum = sum_of(stage.nodes[node]);
      sums_[node] =
          users_[node] > 1 && sum.terms.size() > 1 ? Sum{{as_term(std::move(sum))}} : std::move(sum);
    }
    for (const auto& [target, root, cells] : stage.outputs) {
      const Node& node = stage.nodes[root];
      if (node.is_reduction()) {
        list_.push_back({node.kind, {{as_value(sums_[root])}}, {Value::Kind::Total, target}, cells});
      } else {
        list_.push_back({Node::Kind::Add, sums_[root], {Value::Kind::Output, target}, cells});
      }
    }
    find_regions();
  }

  const std::vector<Statement>& list() const { return list_; }

 private:
  Sum take(int node) { return users_[node] == 1 ? std::move(sums_[node]) : sums_[node]; }

  Value state(Node::Kind kind, Sum sum) {
    list_.push_back({kind, std::move(sum), Value::temporary(static_cast<int>(list_.size()))});
    return list_.back().to;
  }

  // With a weight at most.
  Term as_term(Sum sum) {
    if (sum.terms.empty()) return {Value::number(sum.constant)};
    const bool is_one = sum.terms.size() == 1 && sum.constant == 0 && sum.terms[0].scalar == kNoScalar;
    return is_one ? sum.terms[0] : Term{state(Node::Kind::Add, std::move(sum))};
  }

  Term as_value(Sum sum) {
    const Term term = as_term(std::move(sum));
    return term.is_plain() ? term : Term{state(Node::Kind::Add, {{term}})};
  }

  Sum product(Node::Kind kind, Sum left, Sum right) {
    const bool divides = kind == Node::Kind::Divide;
    if (right.terms.empty()) return std::move(left).scaled(divides ? 1 / right.constant : right.constant);
    if (left.terms.empty() && !divides) return std::move(right).scaled(left.constant);
    const Term a = as_term(std::move(left));
    const Term b = as_term(std::move(right));
    if (divides) return {{{state(kind, {{a, b}}), a.weight / b.weight}}};
    if (a.value.kind == Value::Kind::Scalar) return {{{b.value, a.weight * b.weight, a.value.index}}};
    if (b.value.kind == Value::Kind::Scalar) return {{{a.value, a.weight * b.weight, b.value.index}}};
    return {{{state(kind, {{a, b}}), a.weight * b.weight}}};
  }

  // Of a reduction, that of its argument.
  Sum sum_of(const Node& node) {
    using Kind = Node::Kind;
    if (node.kind == Kind::Number) return {{}, node.number};
    if (node.left == kNoNode) return {{{Value::of_leaf(work_, node)}}};
    if (node.is_function()) {
      Terms operands;
      for (const int operand : node.operands()) {
        if (operand != kNoNode) operands.push_back(as_value(take(operand)));
      }
      return {{{state(node.kind, {operands})}}};
    }
    Sum left = take(node.left);
    if (node.is_reduction()) return left;
    if (node.kind == Kind::Negate) return std::move(left).scaled(-1);
    Sum right = take(node.right);
    if (node.kind == Kind::Add) return std::move(left).plus(right);
    if (node.kind == Kind::Subtract) return std::move(left).plus(std::move(right).scaled(-1));
    return product(node.kind, std::move(left), std::move(right));
  }

  // A statement that nothing needs is left with no cells. One that an output merely copies writes it instead.
  void find_regions() {
    std::vector<int> uses(list_.size());
    for (const Statement& statement : list_) {
      for (const Term& term : statement.sum.terms) {
        if (term.value.kind == Value::Kind::Temporary) ++uses[term.value.index];
      }
    }
    for (std::size_t index = list_.size(); index-- > 0;) {
      Statement& user = list_[index];
      for (const Term& term : user.sum.terms) {
        const Value& value = term.value;
        if (value.kind != Value::Kind::Temporary) continue;
        list_[value.index].region = hull(list_[value.index].region, user.region);
        const bool copies = user.kind == Node::Kind::Add && user.sum.terms.size() == 1 && term.is_plain() &&
                            user.sum.constant == 0;
        if (copies && uses[value.index] == 1) {
          list_[value.index].to = user.to;
          user.region = {};
        }
      }
    }
  }

  const Workload& work_;
  std::vector<int> users_;
  std::vector<Sum> sums_;
  std::vector<Statement> list_;
};

class Emitter {
 public:
  Emitter(const std::vector<Statement>& statements, const std::set<Column>& streamed)
      : streamed_(streamed), next_temporary_(static_cast<int>(statements.size())) {
    for (const Statement& statement : statements) {
      if (statement.region.empty()) continue;
      to_ = statement.to;
      region_ = statement.region;
      const Terms& terms = statement.sum.terms;
      const bool waits = std::ranges::any_of(terms, [&](const Term& term) { return is_late(term.value); });
      if (waits && to_.kind == Value::Kind::Temporary) late_.insert(to_.index);
      ops_ = &lowered_.before;
      if (statement.kind == Node::Kind::Add) {
        emit_sum(statement.sum, waits);
      } else {
        if (waits) ops_ = &lowered_.after;
        std::array<Value, 3> operands;
        std::ranges::transform(terms, operands.begin(), &Term::value);
        ops_->push_back(VectorOp::of(statement.kind, to_, operands, region_));
      }
    }
    share_temporaries(lowered_);
  }

  const Lowered& lowered() const { return lowered_; }

 private:
  bool is_late(const Value& value) const {
    return value.is_remote() || (value.kind == Value::Kind::Temporary && late_.contains(value.index));
  }

  Value emit(Opcode opcode, Value to, Value a, Value b = {}, double factor = 0, int scalar = kNoScalar) {
    ops_->push_back({opcode, to, a, b, factor, region_, scalar});
    return to;
  }

  void emit_sum(const Sum& sum, bool waits) {
    Terms local;
    Terms streamed;
    Terms late;
    for (Term term : sum.terms) {
      term.weight = static_cast<float>(term.weight);  // Weights that differ only in f64 are one to the PE.
      const bool streams = term.value.is_remote() && streamed_.contains(Column::of(term.value));
      (streams ? streamed : is_late(term.value) ? late : local).push_back(term);
    }
    so_far_.reset();
    if (sum.constant != 0) so_far_ = Value::number(sum.constant);
    add_terms(local);
    if (!streamed.empty()) settle();
    ops_ = &lowered_.arrivals;
    for (const Term& term : streamed)
      emit(Opcode::MultiplyAdd, to_, to_, term.value, term.weight, term.scalar);
    ops_ = waits ? &lowered_.after : &lowered_.before;
    add_terms(late);
    settle();
  }

  // Puts the sum so far where it belongs.
  void settle() {
    if (so_far_ != to_) so_far_ = emit(Opcode::Move, to_, so_far_.value_or(Value::number(0)));
  }

  void add_terms(Terms terms) {
    // A term of weight 1 starts the sum for nothing.
    if (const auto plain = std::ranges::find_if(terms, &Term::is_plain); !so_far_ && plain != terms.end()) {
      so_far_ = plain->value;
      terms.erase(plain);
    }
    std::vector<Terms> groups;
    for (const Term& term : terms) {
      const auto group = std::ranges::find_if(groups, [&](const Terms& known) {
        return std::abs(known[0].weight) == std::abs(term.weight) && known[0].scalar == term.scalar;
      });
      (group == groups.end() ? groups.emplace_back() : *group).push_back(term);
    }
    // The first group needs no scratch, so let it be the largest.
    std::ranges::stable_sort(groups, std::greater{}, &Terms::size);
    for (const Terms& group : groups) add_group(group);
  }

  // Terms whose weights differ at most in sign.
  void add_group(const Terms& group) {
    const double weight = group[0].weight;
    const int scalar = group[0].scalar;
    if (so_far_ && std::abs(weight) == 1 && scalar == kNoScalar) {
      for (const Term& term : group) {
        so_far_ = emit(term.weight > 0 ? Opcode::Add : Opcode::Subtract, to_, *so_far_, term.value);
      }
      return;
    }
    const Value scratch = so_far_ ? Value::temporary(next_temporary_++) : to_;
    Value total = group[0].value;
    for (std::size_t i = 1; i < group.size(); ++i) {
      total =
          emit(group[i].weight == weight ? Opcode::Add : Opcode::Subtract, scratch, total, group[i].value);
    }
    so_far_ = so_far_ || scalar != kNoScalar
                  ? emit(Opcode::MultiplyAdd, to_, so_far_.value_or(Value::number(0)), total, weight, scalar)
                  : emit(Opcode::Multiply, to_, total, Value::number(weight));
  }

  const std::set<Column>& streamed_;
  Lowered lowered_;
  std::set<int> late_;  // The temporaries that are complete only after the exchange.
  int next_temporary_;

  // The statement in hand.
  std::vector<VectorOp>* ops_ = nullptr;
  Value to_;
  Box region_;
  std::optional<Value> so_far_;
};

}  // namespace

Lowered lower_factored(const Workload& work, const Stage& stage, const std::set<Column>& streamed) {
  return Emitter(Statements(work, stage).list(), streamed).lowered();
}

}  // namespace wsesim::stencil
