// Lowering as a programmer would do it. Each expression first becomes weighted sums, with a statement of its
// own for each product of fields and each shared `let`. A sum then adds the terms that share a coefficient
// before it multiplies, and takes its local terms first, so that arrivals can be added to it as they come.
#include <cmath>
#include <optional>

#include "kernels/stencil/schedule/lowering.hpp"

namespace wsesim::stencil {
namespace {

struct Term {
  Value value;
  double weight = 1;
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
      const auto like = std::ranges::find(terms, term.value, &Term::value);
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

// Statement i computes temporary i, or an output. A product or quotient has its two operands as terms.
struct Statement {
  Opcode opcode = Opcode::Add;
  Sum sum;
  Value to;
  Box region;
};

class Statements {
 public:
  Statements(const Workload& work, const Rotation& rotation)
      : users_(work.nodes.size()), sums_(work.nodes.size()) {
    for (const Node& node : work.nodes) {
      if (node.left != kNoNode) ++users_[node.left];
      if (node.right != kNoNode) ++users_[node.right];
    }
    for (const Field& field : work.fields) {
      if (field.update != kNoNode) ++users_[field.update];
    }
    for (std::size_t node = 0; node < work.nodes.size(); ++node) {
      Sum sum = sum_of(work.nodes[node]);
      sums_[node] =
          users_[node] > 1 && sum.terms.size() > 1 ? Sum{{as_term(std::move(sum))}} : std::move(sum);
    }
    for (int index = 0; index < std::ssize(work.fields); ++index) {
      if (rotation.written_slot(index) == Rotation::kNotWritten) continue;
      const Field& field = work.fields[index];
      list_.push_back({Opcode::Add, sums_[field.update], {Value::Kind::Output, index}, field.updated});
    }
    find_regions();
  }

  const std::vector<Statement>& list() const { return list_; }

 private:
  Sum take(int node) { return users_[node] == 1 ? std::move(sums_[node]) : sums_[node]; }

  Value state(Opcode opcode, Sum sum) {
    list_.push_back({opcode, std::move(sum), Value::temporary(static_cast<int>(list_.size()))});
    return list_.back().to;
  }

  Term as_term(Sum sum) {
    if (sum.terms.empty()) return {Value::number(sum.constant)};
    return sum.terms.size() == 1 && sum.constant == 0 ? sum.terms[0]
                                                      : Term{state(Opcode::Add, std::move(sum))};
  }

  Sum product(Opcode opcode, Sum left, Sum right) {
    const bool divides = opcode == Opcode::Divide;
    if (right.terms.empty()) return std::move(left).scaled(divides ? 1 / right.constant : right.constant);
    if (left.terms.empty() && !divides) return std::move(right).scaled(left.constant);
    const Term a = as_term(std::move(left));
    const Term b = as_term(std::move(right));
    return {{{state(opcode, {{a, b}}), divides ? a.weight / b.weight : a.weight * b.weight}}};
  }

  Sum sum_of(const Node& node) {
    using enum Node::Kind;
    if (node.kind == Number) return {{}, node.number};
    if (node.kind == Read) return {{{{Value::Kind::Read, node.field, node.offset}}}};
    Sum left = take(node.left);
    if (node.kind == Negate) return std::move(left).scaled(-1);
    Sum right = take(node.right);
    if (node.kind == Add) return std::move(left).plus(right);
    if (node.kind == Subtract) return std::move(left).plus(std::move(right).scaled(-1));
    return product(node.kind == Divide ? Opcode::Divide : Opcode::Multiply, std::move(left),
                   std::move(right));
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
      for (const auto& [value, weight] : user.sum.terms) {
        if (value.kind != Value::Kind::Temporary) continue;
        list_[value.index].region = hull(list_[value.index].region, user.region);
        const bool copies = user.sum.terms.size() == 1 && weight == 1 && user.sum.constant == 0;
        if (copies && uses[value.index] == 1) {
          list_[value.index].to = user.to;
          user.region = {};
        }
      }
    }
  }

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
      if (statement.opcode == Opcode::Add) {
        emit_sum(statement.sum, waits);
      } else {
        if (waits) ops_ = &lowered_.after;
        emit(statement.opcode, to_, terms[0].value, terms[1].value);
      }
    }
    share_temporaries(lowered_);
  }

  const Lowered& lowered() const { return lowered_; }

 private:
  bool is_late(const Value& value) const {
    return value.is_remote() || (value.kind == Value::Kind::Temporary && late_.contains(value.index));
  }

  Value emit(Opcode opcode, Value to, Value a, Value b = {}, double factor = 0) {
    ops_->push_back({opcode, to, a, b, factor, region_});
    return to;
  }

  void emit_sum(const Sum& sum, bool waits) {
    Terms local;
    Terms streamed;
    Terms late;
    for (const Term& term : sum.terms) {
      const bool streams = term.value.is_remote() && streamed_.contains(Column::of(term.value));
      (streams ? streamed : is_late(term.value) ? late : local).push_back(term);
    }
    so_far_.reset();
    if (sum.constant != 0) so_far_ = Value::number(sum.constant);
    add_terms(local);
    if (!streamed.empty()) settle();
    ops_ = &lowered_.arrivals;
    for (const Term& term : streamed) emit(Opcode::MultiplyAdd, to_, to_, term.value, term.weight);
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
    if (const auto plain = std::ranges::find(terms, 1.0, &Term::weight); !so_far_ && plain != terms.end()) {
      so_far_ = plain->value;
      terms.erase(plain);
    }
    std::vector<Terms> groups;
    for (const Term& term : terms) {
      const auto group = std::ranges::find(groups, std::abs(term.weight),
                                           [](const Terms& known) { return std::abs(known[0].weight); });
      (group == groups.end() ? groups.emplace_back() : *group).push_back(term);
    }
    // The first group needs no scratch, so let it be the largest.
    std::ranges::stable_sort(groups, std::greater{}, &Terms::size);
    for (const Terms& group : groups) add_group(group);
  }

  // Terms whose weights differ at most in sign.
  void add_group(const Terms& group) {
    const double weight = group[0].weight;
    if (so_far_ && std::abs(weight) == 1) {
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
    so_far_ = so_far_ ? emit(Opcode::MultiplyAdd, to_, *so_far_, total, weight)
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

Lowered lower_factored(const Workload& work, const Rotation& rotation, const std::set<Column>& streamed) {
  return Emitter(Statements(work, rotation).list(), streamed).lowered();
}

}  // namespace wsesim::stencil
