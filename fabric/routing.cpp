#include "fabric/routing.hpp"

#include <algorithm>

namespace wsesim {

bool Filter::passes_at(std::uint32_t count, bool is_control) const {
  if (kind == Kind::Counter) return only_control ? is_control && count + 1 == passes : count < passes;
  return count >= period + second_period || (count < period ? count : count - period) < passes;
}

std::uint32_t Filter::count_after(std::uint32_t count, std::uint32_t wavelets) const {
  const std::uint64_t sum = std::uint64_t{count} + wavelets;
  return static_cast<std::uint32_t>(
      kind == Kind::Counter ? sum % period : std::min<std::uint64_t>(sum, period + second_period));
}

int Routing::position_after(int position, Command command) const {
  if (command == Command::Reset) return 0;
  if (command != Command::Advance) return position;
  if (position + 1 < std::ssize(positions)) return position + 1;
  return ring ? 0 : position;
}

Control Routing::passed_on(Control control, int position) const {
  const Command command = control.first();
  const bool advances = command == Command::Advance && position_after(position, command) != position;
  const bool pops = pop == PopMode::Always || (pop != PopMode::Never && advances) ||
                    (pop == PopMode::OnAdvanceOrNothing && command == Command::Nothing);
  return pops ? control.without_first() : control;
}

Directions Routing::swapped_inputs() const {
  const Directions links = (swaps_x ? East | West : Directions()) | (swaps_y ? North | South : Directions());
  return swaps_x && swaps_y ? links | Ramp : links;
}

Directions Routing::all_inputs() const {
  Directions inputs;
  for (const Route& route : positions) inputs |= route.inputs();
  return inputs;
}

Directions Routing::all_outputs() const {
  Directions outputs;
  for (const Route& route : positions) outputs |= route.outputs;
  return outputs;
}

}  // namespace wsesim
