#include "kernels/stencil/schedule/script.hpp"

#include "kernels/stencil/schedule/all_reduce.hpp"
#include "kernels/stencil/schedule/beats.hpp"
#include "kernels/stencil/schedule/edges.hpp"
#include "kernels/stencil/schedule/pieces.hpp"

namespace wsesim::stencil {
namespace {

using Kind = Instruction::Kind;

class Writer {
 public:
  Writer(const Plan& plan, const std::vector<Pass>& step, Coord at)
      : plan_(plan), memory_(*plan.memory), at_(at), pieces_(plan, at) {
    for (const Pass& pass : step) {
      const std::size_t start = script_.size();
      write(pass);
      if (!pass.is_first_step_only) continue;
      for (Instruction& instruction : std::span(script_).subspan(start)) instruction.last_step = 0;
      phase_.reset();
    }
  }

  Script script() && { return std::move(script_); }

 private:
  void add(Phase phase, const Instruction& instruction) {
    if (std::exchange(phase_, phase) != phase) script_.push_back({.kind = Kind::Enter, .phase = phase});
    script_.push_back(instruction);
  }
  void add_all(Phase phase, const Script& instructions) {
    for (const Instruction& instruction : instructions) add(phase, instruction);
  }

  void write(const Pass& pass) {
    pass_ = &pass;
    const Stage& stage = plan_.work.stages[pass.stage];
    if (pass.computes && !stage.sweeps())
      return add(Phase::Compute, {.kind = stage.kind == Stage::Kind::Assign ? Kind::Assign : Kind::Points,
                                  .stage = pass.stage});
    const bool reduces = pass.computes && stage.kind == Stage::Kind::Reduce;
    add_all(Phase::Compute, edge_copies(plan_, pass, at_));
    if (reduces) add_all(Phase::Compute, clear_totals(plan_, stage));
    const int chunks = pass.chunks(plan_.chunks);
    for (int index = 0; index < chunks; ++index) {
      chunk_ = pass.chunk(index, chunks);
      if (index > 0) script_.push_back({.kind = Kind::NextChunk});
      local_work_is_due_ = true;
      if (!plan_.overlap) do_local_work();
      const Halo halo = halo_of(pass.needs, chunk_, plan_.lanes.multicast);
      for (const std::vector<int>& wave : pass.waves) exchange(wave, halo);
      do_local_work();
      compute(pass.lowered.after);
    }
    if (reduces) add_all(Phase::Reduce, all_reduce(plan_, stage, at_));
  }

  Box cells_of(const VectorOp& op) const {
    Box cells = plan_.tiling.share_of(at_, op.region, pass_->margin);
    cells.low[2] = std::max(cells.low[2], chunk_.low);
    cells.high[2] = std::min(cells.high[2], chunk_.high);
    return cells;
  }

  Operand operand(const Value& value, const Box& cells) const {
    switch (value.kind) {
      case Value::Kind::Constant:
      case Value::Kind::Scalar: return static_cast<float>(value.constant);
      case Value::Kind::Read:
        return pieces_.in_field(pass_->stage, value.index, cells.shifted(value.offset), chunk_);
      case Value::Kind::Profile: return memory_.in_slot(value.index, cells.shifted(value.offset));
      case Value::Kind::Output:
        return memory_.in_slot(plan_.rotation->written_slot(pass_->stage, value.index), cells);
      case Value::Kind::Total:
        return memory_.scalars().strided(value.index, static_cast<int>(cells.cells()), 0);
      case Value::Kind::Temporary: return memory_.in_temporary(value.index, cells, chunk_);
      default: return {};
    }
  }

  Instruction instruction(const VectorOp& op, const Box& cells, const Operand& b) const {
    const auto scalar = [](const Value& value) {
      return value.kind == Value::Kind::Scalar ? value.index : kNoScalar;
    };
    return {.kind = op.function ? Kind::Map : Kind::Blocking,
            .opcode = op.opcode,
            .scalars = {scalar(op.a), scalar(op.b), scalar(op.test), op.scalar},
            .to = operand(op.to, cells),
            .a = operand(op.a, cells),
            .b = b,
            .factor = static_cast<float>(op.factor),
            .function = op.function.value_or(Node::Kind::Select),
            .test = operand(op.test, cells)};
  }

  bool moves_nothing(const VectorOp& op) const {
    const Rotation& rotation = *plan_.rotation;
    return op.opcode == Opcode::Move && !op.function && op.to.kind == Value::Kind::Output &&
           op.a == Value{Value::Kind::Read, op.to.index} &&
           rotation.written_slot(pass_->stage, op.to.index) == rotation.read_slot(pass_->stage, op.to.index);
  }

  void compute(const std::vector<VectorOp>& ops) {
    for (const VectorOp& op : ops) {
      if (moves_nothing(op)) continue;
      for (const Box& cells : pieces_.of(op, cells_of(op)))
        add(Phase::Compute, instruction(op, cells, operand(op.b, cells)));
    }
  }

  void do_local_work() {
    if (std::exchange(local_work_is_due_, false)) compute(pass_->lowered.before);
  }

  Operand on_wire(Operand wire, const Parcel& parcel) const {
    wire.type = memory_.type();
    wire.loops[0].count = static_cast<int>(parcel.cells.cells());
    return wire.packed(memory_.type() == Type::F16);
  }

  Instruction sending(const Lane& lane, const Parcel& parcel) const {
    return {.to = on_wire(send(*lane.outgoing(at_)), parcel),
            .a = pieces_.in_field(pass_->stage, parcel.field, parcel.cells, chunk_)};
  }

  Instruction receiving(const Lane& lane, const Parcel& parcel) const {
    const Operand wire = on_wire(receive(*lane.incoming(at_)), parcel);
    const Column column{parcel.field, parcel.cells.low[0], parcel.cells.low[1]};
    const std::vector<VectorOp>& arrivals = pass_->lowered.arrivals;
    const auto op =
        std::ranges::find(arrivals, column, [](const VectorOp& arrival) { return Column::of(arrival.b); });
    if (parcel.wanted && op == arrivals.end())
      return {.to = pieces_.in_field(pass_->stage, parcel.field, parcel.cells, chunk_), .a = wire};
    if (parcel.wanted && !cells_of(*op).empty()) return instruction(*op, cells_of(*op), wire);
    return {.to = memory_.sink(lane.direction, wire.loops[0].count), .a = wire};
  }

  void exchange(const std::vector<int>& wave, const Halo& halo) {
    std::vector<std::vector<Beat>> beats;
    std::size_t count = 0;
    for (const int lane : wave) {
      count = std::max(count, beats.emplace_back(beats_of(plan_, plan_.lanes.all[lane], at_, halo)).size());
    }
    for (std::size_t index = 0; index < count; ++index) {
      Script sends;
      Script receives;
      Script controls;
      for (std::size_t i = 0; i < wave.size(); ++i) {
        if (index >= beats[i].size()) continue;
        const Lane& lane = plan_.lanes.all[wave[i]];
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

  // Runs them all at once, but for arrivals, which the main thread takes in turn. The first beat of a chunk
  // overlaps the local work: its receives too, unless arrivals are to be added to that work's sums.
  void transfer(const Script& sends, const Script& receives) {
    if (sends.empty() && receives.empty()) return;
    const std::size_t start = script_.size();
    const auto start_all = [&](const Script& transfers, Opcode opcode, Kind kind) {
      for (Instruction instruction : transfers) {
        instruction.kind = kind;
        if (instruction.opcode == opcode) add(Phase::Exchange, instruction);
      }
    };
    start_all(sends, Opcode::Move, Kind::Async);
    if (!pass_->lowered.arrivals.empty()) do_local_work();
    start_all(receives, Opcode::Move, Kind::Async);
    start_all(receives, Opcode::MultiplyAdd, Kind::Blocking);
    do_local_work();
    if (script_.back().kind == Kind::Async) script_.back().kind = Kind::Blocking;  // The main thread is free.
    if (std::ranges::count(std::span(script_).subspan(start), Kind::Async, &Instruction::kind) > 0) {
      add(Phase::Exchange, {.kind = Kind::JoinAll});
    }
  }

  const Plan& plan_;
  const Memory& memory_;
  Coord at_;
  Pieces pieces_;
  Script script_;
  const Pass* pass_ = nullptr;
  Depths chunk_;
  std::optional<Phase> phase_;
  bool local_work_is_due_ = false;
};

}  // namespace

Script write_script(const Plan& plan, const std::vector<Pass>& step, Coord at) {
  return Writer(plan, step, at).script();
}

}  // namespace wsesim::stencil
