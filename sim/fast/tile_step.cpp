// Compiles the plane code once for each instruction set, so that one binary runs well on any node of a
// cluster.
#include "sim/fast/datapaths_step.hpp"
#include "sim/fast/routers_step.hpp"
#include "sim/fast/tile.hpp"

namespace wsesim::fast {
namespace {

[[gnu::flatten]] inline Directions decide(Tile& tile, Cycle now, ActivityBins& busy) {
  if (const std::int64_t skipped = tile.datapaths.skip_to(now, busy); skipped > 0) tile.routers.skip(skipped);
  tile.datapaths.begin_cycle(now);
  Plane changed;
  tile.routers.begin_cycle();
  tile.datapaths.decide(now, busy, changed);
  const Directions affected = tile.routers.decide(now, changed);
  tile.decisions_changed_it = changed.any();
  return affected;
}

[[gnu::flatten]] inline TileStepper::Outcome commit(Tile& tile, Cycle now, bool neighbors_acted) {
  Plane changed;
  const Directions roused = tile.routers.commit(now, neighbors_acted, changed);
  const Cycle alarm = tile.datapaths.next_alarm();
  if (neighbors_acted || tile.decisions_changed_it || changed.any() || alarm == now + 1)
    return {now + 1, roused};
  std::int64_t steady = tile.routers.steady_cycles();
  if (steady > 1) steady = std::min(steady, tile.datapaths.steady_cycles());
  return {steady == kForever ? alarm : std::min(alarm, now + steady), roused};
}

#if defined(__x86_64__)
[[gnu::flatten, gnu::target("avx2,bmi,popcnt")]] Directions decide_avx2(Tile& tile, Cycle now,
                                                                        ActivityBins& busy) {
  return decide(tile, now, busy);
}

[[gnu::flatten, gnu::target("avx2,bmi,popcnt")]] TileStepper::Outcome commit_avx2(Tile& tile, Cycle now,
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
