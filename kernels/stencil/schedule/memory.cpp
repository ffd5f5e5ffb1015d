#include "kernels/stencil/schedule/memory.hpp"

namespace wsesim::stencil {
namespace {

std::int64_t index_within(const Box& extent, Triple cell) {
  std::int64_t index = 0;
  for (int axis = 0; axis < kAxes; ++axis) index = index * extent.size(axis) + cell[axis] - extent.low[axis];
  return index;
}

}  // namespace

Memory::Memory(const Workload& work, const Machine& machine, const Tiling& tiling, const Rotation& rotation,
               const Lowered& lowered, bool multicast, int chunk_depth)
    : type_(work.precision == Precision::F16 ? Type::F16 : Type::F32),
      tiling_(tiling),
      chunk_depth_(chunk_depth),
      bank_span_(std::max(1, 2 * machine.pe.banks / bytes_of(type_))),
      sram_bytes_(machine.pe.reserved_bytes) {
  for (int slot = 0; slot < rotation.slots(); ++slot) {
    Reach padding;
    for (const int other : rotation.ring(slot)) padding.include(work.reach_into(rotation.field_of(other)));
    for (int axis = 0; axis < kAxes; ++axis) {
      const bool is_whole_axis = axis == 2 || tiling.pes(axis) == 1;
      if ((is_whole_axis && work.boundary == Boundary::Fixed) || (axis < 2 && tiling.is_one_column())) {
        padding.below[axis] = padding.above[axis] = 0;
      }
    }
    extents_.push_back(padding.around({{}, tiling.block}));
    const std::string& name = work.fields[rotation.field_of(slot)].name;
    add_array(slot < std::ssize(work.fields) ? name : name + "'", extents_[slot].cells(),
              slot % 3 - index_in(slot, {}));
  }
  for (int temporary = 0; temporary < lowered.temporaries; ++temporary) {
    const Box cells{{}, {tiling.block[0], tiling.block[1], chunk_depth}};
    add_array(fmt::format("%{}", temporary), cells.cells() + bank_span_ - 1, -1 - temporary);
  }
  if (!tiling.is_one_column()) return;
  add_halo(lowered, multicast);
  sink_array_ = add_array("sink", kLinks, 0);
}

int Memory::add_array(std::string name, std::int64_t size, std::int64_t bank) {
  const int width = bytes_of(type_);
  const int offset_bytes = wrapped(static_cast<int>(bank % bank_span_), bank_span_) * width;
  const int span_bytes = bank_span_ * width;
  sram_bytes_ +=
      wrapped(offset_bytes - static_cast<int>(sram_bytes_ % span_bytes), span_bytes) + size * width;
  arrays_.push_back({std::move(name), size, offset_bytes});
  return static_cast<int>(arrays_.size()) - 1;
}

void Memory::add_halo(const Lowered& lowered, bool multicast) {
  // The halo of one cell that every operation covers gives each column's range of z offsets.
  std::vector<VectorOp> ops = lowered.all();
  for (VectorOp& op : ops) op.region = {{}, {1, 1, 1}};
  Halo offsets = halo_of(ops, {0, 1}, multicast);
  for (const VectorOp& arrival : lowered.arrivals) offsets.erase(Column::of(arrival.b));

  std::int64_t size = 0;
  for (const auto& [column, dz] : offsets) {
    halo_places_[column] = {size, dz.low};
    size += divide_up(chunk_depth_ + dz.size() - 1 + bank_span_ - 1, bank_span_) * bank_span_;
  }
  if (size > 0) halo_array_ = add_array("halo", size, 2);
}

Buffer Memory::buffer(int array) const {
  return {static_cast<std::uint16_t>(array), type_, static_cast<int>(arrays_[array].size)};
}

std::int64_t Memory::index_in(int slot, Triple cell) const { return index_within(extents_[slot], cell); }

// z runs innermost. Loops of one turn are dropped, and those that continue one another are merged.
Operand Memory::operand(int array, std::int64_t start, const Box& extent, const Box& cells) const {
  Operand result = buffer(array).slice(static_cast<int>(start + index_within(extent, cells.low)), 1);
  int stride = 1;
  for (int axis = kAxes - 1; axis >= 0; stride *= extent.size(axis--)) {
    if (cells.size(axis) == 1) continue;
    Loop& last = result.loops[result.depth - 1];
    if (last.count == 1) {
      last = {cells.size(axis), stride};
    } else if (last.count * last.stride == stride) {
      last.count *= cells.size(axis);
    } else {
      result.loops[result.depth++] = {cells.size(axis), stride};
    }
  }
  return result;
}

Operand Memory::in_slot(int slot, const Box& cells) const { return operand(slot, 0, extents_[slot], cells); }

// Scratch holds z in the bank that a field would, whichever chunk it is.
Operand Memory::in_field(int field, const Box& cells, Depths chunk) const {
  const Column column{field, cells.low[0], cells.low[1]};
  if (!tiling_.is_one_column() || (column.dx == 0 && column.dy == 0)) return in_slot(field, cells);
  const HaloPlace& place = halo_places_.at(column);
  const int first = chunk.low + place.least_dz;
  const auto start = static_cast<int>(place.start) + wrapped(first, bank_span_) + cells.low[2] - first;
  return buffer(halo_array_).slice(start, cells.size(2));
}

Operand Memory::in_temporary(int temporary, const Box& cells, Depths chunk) const {
  const Box extent{{0, 0, chunk.low}, {tiling_.block[0], tiling_.block[1], chunk.low + chunk_depth_}};
  return operand(static_cast<int>(extents_.size()) + temporary, chunk.low % bank_span_, extent, cells);
}

Operand Memory::sink(Direction direction, int elements) const {
  return buffer(sink_array_).strided(index_of(direction), elements, 0);
}

}  // namespace wsesim::stencil
