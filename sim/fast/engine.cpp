#include "sim/fast/engine.hpp"

#include <omp.h>

#include "sim/fast/wavefront.hpp"

namespace wsesim {
namespace fast {
namespace {

int thread_count(Mesh shape, int asked) {
  // With fewer tiles than this a thread, the barriers cost more than the threads gain.
  constexpr int kTilesWorthAThread = 32;
  const int worthwhile = std::min(omp_get_max_threads(), static_cast<int>(shape.size()) / kTilesWorthAThread);
  return std::clamp(asked > 0 ? asked : worthwhile, 1, shape.height);
}

}  // namespace
}  // namespace fast

Result run_fast(const Program& program, const EngineOptions& options) {
  ResultBuilder builder(program, options.numerics, options.timeline);
  const int threads = fast::thread_count(fast::TileGrid::shape_for(program.mesh()), options.threads);
  fast::TileGrid tiles(program, builder, threads);
  ActivityBins busy = fast::step_to_standstill(tiles, options, builder.first_start(), threads);
  check_finished(program, tiles);
  std::move(tiles).hand_over(builder);
  Result result = builder.finish(std::move(busy));
  if (result.cycles > options.max_cycles) refuse_endless_run(options.max_cycles);
  return result;
}

}  // namespace wsesim
