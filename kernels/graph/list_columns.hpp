// Which columns of an edge list hold the source, the target and the weight.
#pragma once

#include "kernels/formats/table.hpp"

namespace wsesim {

struct ListColumns {
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;
  bool has_attributes = false;  // The weight's column holds NetworkX's {'weight': 2.0, ...}.
};

// Whether these names, of lower-case letters and digits, tell both ends of an edge.
bool names_both_ends(const std::vector<std::string>& names);
// The same without weaker names such as V1 and V2, which the columns of a dense matrix may have too.
bool names_source_and_target(const std::vector<std::string>& names);

// The table stands at its first row. A choice that would be a guess is an InputError.
ListColumns choose_columns(const Table& table);

// Whether the header calls the two ends different kinds of thing, as in user,item.
bool names_two_kinds(const Table& table, const ListColumns& columns);

std::string describe_columns(const Table& table, const ListColumns& columns);

}  // namespace wsesim
