#include "kernels/csl/vm/image.hpp"

#include <algorithm>
#include <cstring>

namespace wsesim::csl {
namespace {

// Works out one PE's formulas, if any is asked for.
class OwnValues {
 public:
  OwnValues(const Executable& executable, Coord at) : executable_(executable), at_(at) {}

  std::uint64_t operator()(const ir::LateValue& late) {
    if (late.formula == 0) return late.bits;
    if (values_.empty()) {
      const Executable::PeEntry& pe = executable_.pes[executable_.machine.mesh.index(at_)];
      const Formulas& formulas = executable_.image(at_).formulas;
      formulas.work_out(0, formulas.size(), std::span(executable_.inputs).subspan(pe.first_input, pe.inputs),
                        values_);
    }
    return moved_by(late.type, static_cast<std::uint64_t>(values_[late.formula]), late.bits);
  }

 private:
  const Executable& executable_;
  Coord at_;
  std::vector<Wide> values_;
};

}  // namespace

const std::pair<ColorConfig, Position>* Executable::color_config(std::size_t pe, int color) const {
  const std::vector<std::uint32_t>& numbers = colors.of_pe[color];
  if (!numbers.empty() && numbers[pe] != 0) return &colors.configs[numbers[pe]];
  const auto& own = images[pes[pe].image]->setup.colors;
  const auto found = own.find(color);
  return found == own.end() ? nullptr : &found->second;
}

void fill_memory(const Executable& executable, Coord at, std::span<std::byte> memory) {
  const Image& image = executable.image(at);
  std::ranges::copy(image.initial, memory.begin());
  OwnValues own(executable, at);
  for (const Image::Patch& patch : image.patches) {
    const std::uint64_t bits = own(patch.value);
    std::memcpy(&memory[patch.address], &bits, patch.bytes);
  }
}

void fill_registers(const Executable& executable, Coord at, std::span<std::byte> registers) {
  constexpr std::uint32_t kFirstRandomState = 0xdeadbeef;
  const Image& image = executable.image(at);
  const PeSetup& setup = image.setup;
  const auto put = [&](int offset, std::size_t index, const auto& value) {
    std::memcpy(&registers[offset + index * sizeof value], &value, sizeof value);
  };

  auto& state = *reinterpret_cast<PeState*>(registers.data());
  state.random.fill(kFirstRandomState);
  state.queues = {{{image.queue_colors[0]}, {image.queue_colors[1]}}};
  for (const auto& [queue, given] : setup.input_queues)
    state.input_priorities[queue] = static_cast<std::uint8_t>(given.priority);
  for (const BoundTask& task : setup.tasks) {
    if (task.rotation)
      state.rotation_counts[task.id] = static_cast<std::uint16_t>(task.rotation->first_count);
  }

  OwnValues own(executable, at);
  for (std::size_t index = 0; const ir::LateValue& constant : image.pe_constants)
    put(image.offsets.pe_constants, index++, own(constant));
  for (const PeSetup::FirstDsr& first : setup.first_dsrs)
    put(image.offsets.dsrs, image.dsr_slots[first.dsr], Dsr{own(first.descriptor), first.settings});
  if (image.rewritten_colors == 0 && !image.rewrites_any_color) return;
  for (int color = 0; color < executable.machine.fabric.colors; ++color) {
    if (const auto* config = executable.color_config(executable.machine.mesh.index(at), color))
      put(image.offsets.color_configs, color, config->first);
  }
}

}  // namespace wsesim::csl
