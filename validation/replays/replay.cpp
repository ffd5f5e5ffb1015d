// The table of replays.
#include "validation/replays/replay.hpp"

#include <array>

namespace wsesim::validation {

std::unique_ptr<Replay> make_cora_window(const Row& row);
std::unique_ptr<Replay> make_reduce_row(const Row& row);
std::unique_ptr<Replay> make_spmm_tile(const Row& row);
std::unique_ptr<Replay> make_spmv_chain(const Row& row);
std::unique_ptr<Replay> make_stencil25(const Row& row);
std::unique_ptr<Replay> make_stencil2d_tiled(const Row& row);

namespace {

struct ReplayType {
  std::string_view name;
  std::unique_ptr<Replay> (*make)(const Row&);
};

constexpr std::array<ReplayType, 6> kReplays{{{"cora_window", make_cora_window},
                                              {"reduce_row", make_reduce_row},
                                              {"spmm_tile", make_spmm_tile},
                                              {"spmv_chain", make_spmv_chain},
                                              {"stencil25", make_stencil25},
                                              {"stencil2d_tiled", make_stencil2d_tiled}}};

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
