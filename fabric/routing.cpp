#include "fabric/routing.hpp"

#include "sim/core/error.hpp"

namespace wsesim {

void Control::append(Command command) {
  if (count_ == kMaxCommands) throw ProgramError("a control wavelet holds at most {} commands", kMaxCommands);
  commands_ |= static_cast<unsigned>(command) << 2 * count_++;
}

int Routing::position_after(int position, Command command) const {
  if (command == Command::Nothing) return position;
  if (command == Command::Reset) return start;
  if (position + 1 < std::ssize(positions)) return position + 1;
  return ring ? 0 : position;
}

Control Routing::passed_on(Control control) const {
  const Command command = control.first();
  const bool pops = pop == PopMode::Always || (pop == PopMode::OnAdvance && command == Command::Advance) ||
                    (pop == PopMode::OnAdvanceOrNothing && command != Command::Reset);
  return pops ? control.without_first() : control;
}

Directions Routing::all_inputs() const {
  Directions inputs;
  for (const Route& route : positions) inputs |= route.input;
  return inputs;
}

Directions Routing::all_outputs() const {
  Directions outputs;
  for (const Route& route : positions) outputs |= route.outputs;
  return outputs;
}

}  // namespace wsesim
