// What the SSA values of a stencil function stand for, and the nodes of the expression that a stencil.apply
// computes.
#pragma once

#include <map>
#include <memory>

#include "kernels/stencil/language/expression.hpp"
#include "kernels/stencil/mlir/syntax.hpp"
#include "sim/core/error.hpp"

namespace wsesim::stencil::mlir {

struct Meaning;
using Scope = std::map<std::string, Meaning>;

struct Meaning {
  enum class Kind { Opaque, Placeholder, Number, Node, Buffer, Loaded, Applied };

  Kind kind = Kind::Opaque;
  double number = 0;
  int index = 0;    // Of the node, of the buffer, or among the results of the stencil.apply.
  int version = 0;  // Of a buffer that was loaded: the stores to it so far.
  const Operation* apply = nullptr;
  std::shared_ptr<const Scope> scope;  // That of the apply's region, with its arguments.
};

class Source {
 public:
  explicit Source(std::string name) : name_(std::move(name)) {}

  [[noreturn]] void fail(const Operation& op, std::string_view reason) const {
    throw InputError("{}:{}: {}: {}", name_, op.line, op.name, reason);
  }
  const Meaning& operand(const Operation& op, std::size_t index, const Scope& scope) const;
  // An operation of arith or math, whose operands are numbers or nodes. It is a number if they all are.
  Meaning compute(const Operation& op, const Scope& scope, Nodes& nodes) const;

 private:
  Meaning constant(const Operation& op) const;
  int comparison(const Operation& op, int a, int b, Nodes& nodes) const;
  int arithmetic(const Operation& op, const std::vector<int>& of, Nodes& nodes) const;

  std::string name_;
};

}  // namespace wsesim::stencil::mlir
