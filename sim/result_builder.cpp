#include "sim/result_builder.hpp"

#include <algorithm>

namespace wsesim {

PeOutcome::PeOutcome(Core& core, const PeCounters& counted)
    : counters(counted), memory(std::move(core.sram())) {
  core.close();
  counters.busy_cycles += core.served_cycles();
  counters.arithmetic_cycles = core.arithmetic_cycles();
  counters.finish = core.finish();
}

ResultBuilder::ResultBuilder(const Program& program, bool numerics, Timeline* timeline)
    : phase_cycles_(program.phases().size()),
      context_{program.machine(), numerics, phase_cycles_.size(), timeline} {
  program.check();
  const Mesh mesh = result_.mesh = program.mesh();
  result_.first_start = kNever;
  for (std::size_t pe = 0; pe < mesh.size(); ++pe) {
    const PeImage& image = program.image(mesh.coord(pe));
    if (!image.tasks.empty()) result_.first_start = std::min(result_.first_start, image.start);
  }
  if (result_.first_start == kNever) result_.first_start = Cycle{0};
}

void ResultBuilder::add(PeOutcome&& pe) {
  if (result_.pes.empty()) {
    result_.pes.reserve(result_.mesh.size());
    result_.memory.reserve(result_.mesh.size());
  }
  if (!pe.memory.image().tasks.empty()) {
    ++pes_with_tasks_;
    result_.cycles = std::max(result_.cycles, pe.counters.finish - result_.first_start);
  }
  result_.pes.push_back(pe.counters);
  result_.memory.push_back(std::move(pe.memory));
}

void ResultBuilder::add(const CoreGroup& group) {
  for (std::size_t phase = 0; phase < phase_cycles_.size(); ++phase)
    phase_cycles_[phase] += group.phase_cycles[phase];
  result_.activity.float_operations += group.activity.float_operations;
  result_.activity.scalar_instructions += group.activity.scalar_instructions;
  result_.activity.sram_bytes += group.activity.sram_bytes;
}

Result ResultBuilder::finish(ActivityBins busy) {
  for (const std::int64_t cycles : phase_cycles_) {
    result_.phase_cycles.push_back(static_cast<double>(cycles) /
                                   static_cast<double>(std::max<std::size_t>(1, pes_with_tasks_)));
  }
  busy.cut_at(result_.cycles);
  result_.busy = std::move(busy);
  return std::move(result_);
}

}  // namespace wsesim
