// Turns the text of update expressions into nodes.
//
//   sum     = product {("+" | "-") product}
//   product = factor {("*" | "/") factor}
//   factor  = ("+" | "-") factor | number | name ["[" integer {"," integer} "]"] | "(" sum ")"
#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernels/stencil/language/workload.hpp"

namespace wsesim::stencil {

constexpr int kMaxOffset = 64;

struct Definition {
  std::string name;
  std::string text;
  std::string place;  // For messages: "heat.yaml:7: kernel.update.u".
};

bool is_name(std::string_view text);

class Parser {
 public:
  // `values` are the constants and `let`s. They may use each other in any order.
  Parser(std::vector<std::string> fields, std::vector<Definition> values, int dimensions);

  // Returns the expression's node. An InputError points at the column.
  int parse(const Definition& definition) { return parse(definition, {}); }
  const std::vector<Node>& nodes() const { return nodes_; }

 private:
  class Reader;
  int parse(const Definition& definition, Triple shift);

  std::vector<std::string> fields_;
  std::vector<Definition> values_;
  int dimensions_;
  std::vector<Node> nodes_;
  std::map<std::pair<std::string, Triple>, int> known_values_;  // By name and shift.
  std::vector<std::string> open_values_;                        // Being parsed.
  int depth_ = 0;
};

}  // namespace wsesim::stencil
