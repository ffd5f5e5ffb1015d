// Turns the text of expressions into nodes.
//
//   test    = sum [("<" | "<=" | ">" | ">=" | "==" | "!=") sum]
//   sum     = product {("+" | "-") product}
//   product = factor {("*" | "/") factor}
//   factor  = ("+" | "-") factor | number | name ["[" integer {"," integer} "]"] | name "(" test {"," test}
//   ")"
//           | "(" test ")"
#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernels/stencil/language/workload.hpp"

namespace wsesim::stencil {

struct Definition {
  std::string name;
  std::string text;
  std::string place;  // For messages: "heat.yaml:7: kernel.update.u".
};

bool is_name(std::string_view text);

class Parser {
 public:
  // Expressions may name the fields and scalars of `work`, and the `values`: constants and `let`s, which may
  // use each other in any order. Messages say that a name is missing from `where`.
  Parser(const Workload& work, std::vector<Definition> values, std::string where);

  // Returns the expression's node. An InputError points at the column.
  int parse(const Definition& definition) { return parse(definition, {}); }
  const Nodes& nodes() const { return nodes_; }
  // Whether a node's value differs from cell to cell.
  bool varies(int node) const { return varies_[node]; }
  // One for each `let` that is computed so often, at different offsets, that a stage of its own would pay.
  std::vector<std::string> warnings() const;

 private:
  class Reader;
  struct Copies {
    int count = 0;
    int extra_flops = 0;
  };

  int parse(const Definition& definition, Triple shift);

  const Workload& work_;
  std::vector<Definition> values_;
  std::string where_;
  Nodes nodes_;
  std::vector<bool> varies_;
  std::vector<bool> has_reduction_;
  std::map<std::pair<std::string, Triple>, int> known_values_;  // By name and shift.
  std::map<std::string, Copies> copies_;
  std::vector<std::string> open_values_;  // Being parsed.
  int depth_ = 0;
};

}  // namespace wsesim::stencil
