#include "kernels/stencil/schedule/script.hpp"

#include "kernels/stencil/schedule/beats.hpp"

namespace wsesim::stencil {
namespace {

using Kind = Instruction::Kind;

class Writer {
 public:
  Writer(const Plan& plan, Coord at) : plan_(plan), memory_(*plan.memory), at_(at) {
    for (int field = 0; field < std::ssize(plan.work.fields); ++field) {
      if (plan.tiling.periodic) wrap_column_ends(field);
      copy_kept_cells(field);
    }
    const std::vector<VectorOp> ops = plan.lowered.all();
    for (int index = 0; index < plan.chunks; ++index) {
      chunk_ = plan.chunk(index);
      if (index > 0) script_.push_back({Kind::NextChunk});
      local_work_is_due_ = true;
      if (!plan.overlap) do_local_work();
      const Halo halo = halo_of(ops, chunk_, plan.multicast);
      for (const std::vector<int>& wave : plan.waves) exchange(wave, halo);
      do_local_work();
      compute(plan.lowered.after);
    }
  }

  Script script() && { return std::move(script_); }

 private:
  void add(Phase phase, const Instruction& instruction) {
    if (std::exchange(phase_, phase) != phase) script_.push_back({.kind = Kind::Enter, .phase = phase});
    script_.push_back(instruction);
  }

  // Fills the padding at both ends of the columns from their other end.
  void wrap_column_ends(int field) {
    const int depth = plan_.work.grid[2];
    const Reach reach = plan_.work.reach_into(field);
    for (const Depths end : {Depths{-reach.below[2], 0}, Depths{depth, depth + reach.above[2]}}) {
      Box cells = plan_.tiling.block_of(at_);
      for (int z = end.low; z < end.high; z = cells.high[2]) {
        cells.low[2] = z;
        cells.high[2] = std::min(end.high, z + depth - wrapped(z, depth));
        Instruction copy{.to = memory_.in_slot(field, cells),
                         .a = memory_.in_slot(field, cells.shifted({0, 0, wrapped(z, depth) - z}))};
        if (plan_.work.fields[field].update == kNoNode) copy.last_step = 0;
        add(Phase::Compute, copy);
      }
    }
  }

  // A spare array is loaded with the cells that keep their value. With three or more time levels, the other
  // arrays get them on their first turn as the spare.
  void copy_kept_cells(int field) {
    const int levels = static_cast<int>(plan_.rotation.ring(field).size());
    const int spare = plan_.rotation.written_slot(field);
    if (spare == Rotation::kNotWritten || levels <= 2) return;
    const Box updated = plan_.tiling.share_of(at_, plan_.work.fields[field].updated);
    Box rest = plan_.tiling.block_of(at_);
    for (int axis = 0; axis < kAxes; ++axis) {
      Box below = rest;
      Box above = rest;
      rest.low[axis] = below.high[axis] = updated.low[axis];
      rest.high[axis] = above.low[axis] = updated.high[axis];
      for (const Box& kept : {below, above}) {
        if (kept.empty()) continue;
        add(Phase::Compute, {.to = memory_.in_slot(spare, kept),
                             .a = memory_.in_slot(field, kept),
                             .first_step = 1,
                             .last_step = levels - 2});
      }
    }
  }

  Box cells_of(const VectorOp& op) const {
    Box cells = plan_.tiling.share_of(at_, op.region);
    cells.low[2] = std::max(cells.low[2], chunk_.low);
    cells.high[2] = std::min(cells.high[2], chunk_.high);
    return cells;
  }

  Operand operand(const Value& value, const Box& cells) const {
    switch (value.kind) {
      case Value::Kind::Constant: return static_cast<float>(value.constant);
      case Value::Kind::Read: return memory_.in_field(value.index, cells.shifted(value.offset), chunk_);
      case Value::Kind::Output: return memory_.in_slot(plan_.rotation.written_slot(value.index), cells);
      case Value::Kind::Temporary: return memory_.in_temporary(value.index, cells, chunk_);
      default: return {};
    }
  }

  Instruction instruction(const VectorOp& op, const Box& cells, const Operand& b) const {
    return {Kind::Blocking,       op.opcode, operand(op.to, cells),
            operand(op.a, cells), b,         static_cast<float>(op.factor)};
  }

  void compute(const std::vector<VectorOp>& ops) {
    for (const VectorOp& op : ops) {
      const Box cells = cells_of(op);
      if (!cells.empty()) add(Phase::Compute, instruction(op, cells, operand(op.b, cells)));
    }
  }

  void do_local_work() {
    if (std::exchange(local_work_is_due_, false)) compute(plan_.lowered.before);
  }

  Operand on_wire(Operand wire, const Parcel& parcel) const {
    wire.type = memory_.type();
    wire.loops[0].count = static_cast<int>(parcel.cells.cells());
    return wire.packed(memory_.type() == Type::F16);
  }

  Instruction sending(const Lane& lane, const Parcel& parcel) const {
    return {.to = on_wire(send(*lane.outgoing(at_)), parcel),
            .a = memory_.in_field(parcel.field, parcel.cells, chunk_)};
  }

  Instruction receiving(const Lane& lane, const Parcel& parcel) const {
    const Operand wire = on_wire(receive(*lane.incoming(at_)), parcel);
    const Column column{parcel.field, parcel.cells.low[0], parcel.cells.low[1]};
    if (parcel.wanted && (!plan_.tiling.is_one_column() || memory_.stores(column))) {
      return {.to = memory_.in_field(parcel.field, parcel.cells, chunk_), .a = wire};
    }
    for (const VectorOp& op : plan_.lowered.arrivals) {
      const bool is_for_op = parcel.wanted && Column::of(op.b) == column;
      if (is_for_op && !cells_of(op).empty()) return instruction(op, cells_of(op), wire);
    }
    return {.to = memory_.sink(lane.direction, wire.loops[0].count), .a = wire};
  }

  void exchange(const std::vector<int>& wave, const Halo& halo) {
    std::vector<std::vector<Beat>> beats;
    std::size_t count = 0;
    for (const int lane : wave) {
      count = std::max(count, beats.emplace_back(beats_of(plan_, plan_.lanes[lane], at_, halo)).size());
    }
    for (std::size_t index = 0; index < count; ++index) {
      Script sends;
      Script receives;
      Script controls;
      for (std::size_t i = 0; i < wave.size(); ++i) {
        if (index >= beats[i].size()) continue;
        const Lane& lane = plan_.lanes[wave[i]];
        const Beat& beat = beats[i][index];
        if (beat.sent) sends.push_back(sending(lane, *beat.sent));
        if (beat.received) receives.push_back(receiving(lane, *beat.received));
        if (!beat.hands_over) continue;
        for (const Control control : lane.controls(at_)) {
          controls.push_back({.kind = Kind::Control, .to = send(*lane.outgoing(at_)), .control = control});
        }
      }
      transfer(sends, receives);
      for (const Instruction& control : controls) add(Phase::Exchange, control);
    }
  }

  // Runs them all at once. The first beat of a chunk overlaps the local work: its receives too, unless
  // arrivals are to be added to that work's sums.
  void transfer(const Script& sends, const Script& receives) {
    if (sends.empty() && receives.empty()) return;
    const std::size_t start = script_.size();
    const auto start_all = [&](const Script& transfers) {
      for (Instruction instruction : transfers) {
        instruction.kind = Kind::Async;
        add(Phase::Exchange, instruction);
      }
    };
    start_all(sends);
    if (!plan_.lowered.arrivals.empty()) do_local_work();
    start_all(receives);
    do_local_work();
    script_.back().kind = Kind::Blocking;  // The main thread has nothing else to do.
    if (std::ranges::count(std::span(script_).subspan(start), Kind::Async, &Instruction::kind) > 0) {
      add(Phase::Exchange, {Kind::JoinAll});
    }
  }

  const Plan& plan_;
  const Memory& memory_;
  Coord at_;
  Script script_;
  Depths chunk_;
  std::optional<Phase> phase_;
  bool local_work_is_due_ = false;
};

}  // namespace

Script write_script(const Plan& plan, Coord at) { return Writer(plan, at).script(); }

}  // namespace wsesim::stencil
