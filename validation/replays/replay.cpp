// The table of replays.
#include "validation/replays/replay.hpp"

#include <array>

namespace wsesim::validation {

using Make = std::unique_ptr<Replay>(const Row&);

// Each has a namespace, since they have many names in common.
namespace cora_window {
Make make;
}
namespace reduce_row {
Make make;
}
namespace spmm_tile {
Make make;
}
namespace spmv_chain {
Make make;
}
namespace stencil25 {
Make make;
}
namespace stencil2d_tiled {
Make make;
}

namespace {

struct ReplayType {
  std::string_view name;
  Make* make;
};

constexpr std::array<ReplayType, 6> kReplays{{{"cora_window", cora_window::make},
                                              {"reduce_row", reduce_row::make},
                                              {"spmm_tile", spmm_tile::make},
                                              {"spmv_chain", spmv_chain::make},
                                              {"stencil25", stencil25::make},
                                              {"stencil2d_tiled", stencil2d_tiled::make}}};

}  // namespace

std::vector<std::string> replay_names() {
  std::vector<std::string> names;
  for (const ReplayType& type : kReplays) names.emplace_back(type.name);
  return names;
}

std::unique_ptr<Replay> make_replay(const Row& row) {
  return std::ranges::find(kReplays, row.choice("replay", replay_names()), &ReplayType::name)->make(row);
}

}  // namespace wsesim::validation
