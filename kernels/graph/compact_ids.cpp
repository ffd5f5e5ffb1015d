// Renumbers the ids of an edge list from 0, keeping their order, in time linear in the list.
#include <algorithm>
#include <unordered_map>

#include "kernels/graph/limits.hpp"
#include "kernels/graph/readers.hpp"
#include "sim/core/error.hpp"

namespace wsesim {
namespace {

// `new_id` maps every id in file.original_ids to a slot, which gets its rank.
void renumber(GraphFile& file, const std::vector<std::uint64_t>& ends, auto& new_id) {
  for (std::uint32_t rank = 0; rank < file.rows; ++rank) new_id[file.original_ids[rank]] = rank;
  file.row_of.reserve(ends.size() / 2);
  file.column_of.reserve(ends.size() / 2);
  for (std::size_t k = 0; k < ends.size(); k += 2) file.add(new_id[ends[k]], new_id[ends[k + 1]]);
}

}  // namespace

void set_compacted_edges(GraphFile& file, const std::vector<std::uint64_t>& ends, const std::string& path) {
  file.is_edge_list = true;
  if (ends.empty()) throw InputError("{}: holds no edges", path);
  std::vector<std::uint64_t>& ids = file.original_ids;
  const auto count_vertices = [&] {
    check_graph_limits(path, ids.size(), ends.size() / 2);
    file.rows = file.columns = static_cast<std::uint32_t>(ids.size());
  };

  // A table indexed by id is the fastest, as long as it is no larger than the list.
  const std::uint64_t largest = std::ranges::max(ends);
  if (largest < 2 * ends.size()) {
    std::vector<std::uint32_t> new_id(largest + 1);
    for (const std::uint64_t id : ends) new_id[id] = 1;
    for (std::uint64_t id = 0; id <= largest; ++id) {
      if (new_id[id] != 0) ids.push_back(id);
    }
    count_vertices();
    renumber(file, ends, new_id);
  } else {
    std::unordered_map<std::uint64_t, std::uint32_t> new_id;
    for (const std::uint64_t id : ends) {
      if (new_id.try_emplace(id).second) ids.push_back(id);
    }
    std::ranges::sort(ids);
    count_vertices();
    renumber(file, ends, new_id);
  }
  if (largest + 1 == ids.size()) ids = {};
}

}  // namespace wsesim
