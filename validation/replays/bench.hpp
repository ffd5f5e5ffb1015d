// What the replays share: seeded inputs, timers on the PEs, and the check of their values.
#pragma once

#include <span>
#include <vector>

#include "sim/core/random.hpp"
#include "validation/replays/replay.hpp"

namespace wsesim::validation {

constexpr Range<int> kArrayLength{1, 1 << 16};

// From the columns pe_x and pe_y.
Mesh mesh_of(const Row& row, int least_side = 1);

// An input array with different values on each PE, which the host can look up without storing them.
struct Noise {
  std::uint64_t seed = 0;

  float at(Coord pe, std::size_t index) const {
    return Random(seed, static_cast<std::uint64_t>(pe.y) * kMaxMeshSide + pe.x).noise_at(index);
  }
  Contents contents() const;
};

// One run of a replay.
class Bench {
 public:
  Bench(Machine machine, Mesh mesh, const ReplayOptions& options);

  Program& program() { return program_; }
  bool has_values() const { return engine_options_.numerics; }

  // A task reads its timer, and leaves the cycles since `start` in its PE's memory.
  Task stop_timer(Pe& pe, Cycle start) const;
  double longest_interval() const;

  const Result& run();
  // Throws a MismatchError unless `array` ends with these values on that PE.
  void expect(Coord pe, const Array<float>& array, std::span<const double> values) const;

 private:
  Program program_;
  Engine engine_;
  EngineOptions engine_options_;
  std::vector<Array<std::uint32_t>> intervals_;  // By PE.
  Result result_;
};

}  // namespace wsesim::validation
