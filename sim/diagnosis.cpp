#include "sim/diagnosis.hpp"

#include <algorithm>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

void check_delivered(const Standstill& state, Coord at, Color color) {
  std::vector<std::string> places;
  const auto look = [&](int held, std::string_view place) {
    if (held > 0) places.push_back(fmt::format("{} in {}", held, place));
  };
  look(state.in_input_queue(at, color), "its input queue");
  look(state.in_output_queue(at, color), "its output queue");
  for (const Direction input : kPortDirections) {
    if (const int held = state.in_router(at, color, input)) {
      look(held, fmt::format("its router's {} input", name_of(input)));
    }
  }
  look(state.in_router(at, color, HostPort), "the host's stream");
  if (!places.empty()) {
    throw ProgramError("every task has ended, but wavelets of colour {} are left undelivered at PE {}: {}",
                       index_of(color), at, join(places));
  }
}

}  // namespace

std::string names_of(Directions ports) {
  std::vector<std::string> names;
  for (const Direction port : {East, West, South, North, Ramp, HostPort}) {
    if (ports.has(port)) names.emplace_back(name_of(port));
  }
  return names.empty() ? "nowhere" : "the " + join(names, " and ");
}

void check_finished(const Program& program, const Standstill& state) {
  const Mesh mesh = program.mesh();
  if (const std::string waits = describe_waits(program, state); !waits.empty())
    throw DeadlockError("{}", waits);
  const std::vector<Color> colors = program.fabric().colors();
  for (std::size_t pe = 0; pe < mesh.size(); ++pe) {
    if (!state.may_hold_wavelets(mesh.coord(pe))) continue;
    for (const Color color : colors) check_delivered(state, mesh.coord(pe), color);
  }
}

void refuse_loose_end(Cycle now, Mesh mesh, Coord at, Color color, Directions loose) {
  const Direction link =
      *std::ranges::find_if(kLinkDirections, [&](Direction each) { return loose.has(each); });
  const Coord next = neighbor(at, link);
  throw ProgramError(
      "cycle {}, PE {}: a wavelet of colour {} is routed {}, {}", now, at, index_of(color), name_of(link),
      mesh.contains(next) ? fmt::format("but PE {} has no input from the {}", next, name_of(opposite(link)))
                          : "out of the mesh");
}

void refuse_collision(Cycle now, Coord at, Color color, Directions inputs) {
  throw ProgramError(
      "cycle {}, PE {}: colour {} has wavelets from {} at once, whose order the machine leaves undefined",
      now, at, index_of(color), names_of(inputs));
}

void refuse_missing_values(Cycle now, Coord at, Color color) {
  throw ProgramError(
      "cycle {}, PE {}: colour {} carries floating-point values that are read as integers, which needs "
      "run.numerics: true",
      now, at, index_of(color));
}

void refuse_endless_run(std::int64_t max_cycles) {
  throw ProgramError(
      "the program has not ended after {} cycles. If it should take longer, raise run.max_cycles",
      with_commas(max_cycles));
}

}  // namespace wsesim
