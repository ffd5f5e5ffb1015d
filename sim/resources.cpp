#include "sim/resources.hpp"

#include <algorithm>
#include <bit>

#include "sim/core/error.hpp"

namespace wsesim {

std::vector<Color> colors_with_switches(const FabricDescription& fabric) {
  std::vector<Color> colors;
  for (int color = 0; color < fabric.colors; ++color) {
    if (fabric.switch_colors.empty() || std::ranges::count(fabric.switch_colors, color) > 0)
      colors.push_back(color_number(color));
  }
  return colors;
}

void require_microthreads(const Program& program, Coord at, ColorSet receives, ColorSet sends) {
  const PeDescription& pe = program.machine().pe;
  int operations = 0;
  std::uint64_t queues = 0;  // A bit for each number that an input or output queue of theirs has.
  const auto count = [&](const QueueBindings& bindings, ColorSet colors) {
    for (colors &= bindings.colors(); colors != 0; colors &= colors - 1) {
      ++operations;
      queues |= std::uint64_t{1} << bindings.queue(color_number(std::countr_zero(colors)));
    }
  };
  count(program.image(at).inputs, receives);
  count(program.image(at).outputs, sends);
  if (pe.microthread_follows_queue && std::popcount(queues) < operations) {
    throw FitError(
        "PE {} has {} operations at once, and on this machine each takes the microthread of its queue, so no "
        "two "
        "of their queues may have one number. A longer machine.pe.input_queue_wavelets would fit",
        at, operations);
  }
  const int needed = pe.microthread_follows_queue ? static_cast<int>(std::bit_width(queues)) : operations;
  if (needed <= pe.microthreads) return;
  throw FitError("PE {} needs {} microthreads{}, but has {}. Raise machine.pe.microthreads", at, needed,
                 pe.microthread_follows_queue ? ", since each operation takes that of its queue" : "",
                 pe.microthreads);
}

}  // namespace wsesim
