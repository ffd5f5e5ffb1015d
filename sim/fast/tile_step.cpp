// Compiles the plane code once for each instruction set, so that one binary runs well on any node of a
// cluster.
#include "sim/fast/datapaths_step.hpp"
#include "sim/fast/routers_step.hpp"
#include "sim/fast/tile.hpp"

namespace wsesim::fast {
namespace {

[[gnu::flatten]] inline Directions decide(Tile& tile, Cycle now, ActivityBins& busy) {
  tile.datapaths_moved = tile.datapaths.decide(now, busy);
  return tile.routers.decide(now);
}

[[gnu::flatten]] inline Cycle commit(Tile& tile, Cycle now, bool neighbors_acted) {
  const bool changed = tile.routers.commit(now, neighbors_acted);
  return changed || neighbors_acted || tile.datapaths_moved ? now + 1 : tile.datapaths.next_alarm();
}

#if defined(__x86_64__)
[[gnu::flatten, gnu::target("avx2,bmi,popcnt")]] Directions decide_avx2(Tile& tile, Cycle now,
                                                                        ActivityBins& busy) {
  return decide(tile, now, busy);
}

[[gnu::flatten, gnu::target("avx2,bmi,popcnt")]] Cycle commit_avx2(Tile& tile, Cycle now,
                                                                   bool neighbors_acted) {
  return commit(tile, now, neighbors_acted);
}
#endif

}  // namespace

TileStepper best_stepper() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) return {decide_avx2, commit_avx2};
#endif
  return {decide, commit};
}

}  // namespace wsesim::fast
