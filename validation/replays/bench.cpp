#include "validation/replays/bench.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/error.hpp"

namespace wsesim::validation {
namespace {

constexpr std::size_t kMostPesWithValues = 4096;

Machine for_replay(Machine machine, Mesh mesh) {
  machine.mesh = mesh;
  machine.pe.reserved_bytes = 0;  // The measured program did fit, whatever the size of its code.
  return machine;
}

}  // namespace

Mesh mesh_of(const Row& row, int least_side) {
  return {row.integer("pe_x", {least_side, kMaxMeshSide}), row.integer("pe_y", {least_side, kMaxMeshSide})};
}

Contents Noise::contents() const {
  return Contents::generated<float>([noise = *this](Coord pe, std::span<float> values) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = noise.at(pe, i);
  });
}

Bench::Bench(Machine machine, Mesh mesh, const ReplayOptions& options)
    : program_(for_replay(std::move(machine), mesh)),
      engine_(options.engine),
      engine_options_{.threads = options.threads,
                      .numerics = options.numerics && mesh.size() <= kMostPesWithValues} {}

Task Bench::stop_timer(Pe& pe, Cycle start) const {
  const Cycle stop = co_await pe.read_timer();
  if (stop - start > UINT32_MAX) throw ProgramError("a replay can time at most {} cycles", UINT32_MAX);
  pe.store(intervals_[pe.mesh().index(pe.at())], 0, static_cast<std::uint32_t>(stop - start));
}

double Bench::longest_interval() const {
  std::uint32_t longest = 0;
  for (std::size_t i = 0; i < intervals_.size(); ++i) {
    longest = std::max(longest, result_.values(result_.mesh.coord(i), intervals_[i])[0]);
  }
  return longest;
}

const Result& Bench::run() {
  for (std::size_t i = 0; i < program_.mesh().size(); ++i) {
    intervals_.push_back(program_.at(program_.mesh().coord(i)).allocate<std::uint32_t>("interval", 1));
  }
  return result_ = run_to_end(engine_, program_, engine_options_);
}

void Bench::expect(Coord pe, const Array<float>& array, std::span<const double> values) const {
  constexpr double kTolerance = 1e-4;  // Inputs are near 1, so one lost term is far beyond it.
  const std::span<const float> simulated = result_.values(pe, array);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::abs(simulated[i] - values[i]) <= kTolerance * (1 + std::abs(values[i]))) continue;
    throw MismatchError("PE {}: element {} of '{}' is {}, but the host gives {}", pe, i,
                        program_.image(pe).arrays[array.id].name, simulated[i], values[i]);
  }
}

}  // namespace wsesim::validation
