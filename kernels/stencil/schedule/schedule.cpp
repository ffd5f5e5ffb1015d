#include "kernels/stencil/schedule/schedule.hpp"

#include "kernels/stencil/schedule/beats.hpp"
#include "sim/resources.hpp"

namespace wsesim::stencil {
namespace {

// All that a PE's script and routes can tell about its place on one axis.
std::vector<int> surroundings(const Plan& plan, int axis, int position) {
  const Tiling& tiling = plan.tiling;
  const int last = tiling.pes(axis) - 1;
  std::vector<int> facts{position == 0, position == last};
  int sight = 0;
  for (const Lane& lane : plan.lanes) {
    if (axis_of(lane.direction) != axis) continue;
    sight = std::max(sight, hops_for(tiling, axis, lane.radius));
    facts.push_back(position % (lane.multicast ? lane.radius + 1 : 2));
  }
  for (int hop = -sight; hop <= sight; ++hop) facts.push_back(tiling.width(axis, position + hop));
  for (const Field& field : plan.work.fields) {
    for (const int edge : {field.updated.low[axis], field.updated.high[axis]}) {
      facts.push_back(std::clamp(edge - position * tiling.block[axis], 0, tiling.block[axis]));
    }
  }
  return facts;
}

// The cycles that the datapath needs for the elements alone, with no bank conflict.
std::int64_t least_cycles(const Instruction& instruction, const Machine& machine) {
  const Operation op(instruction.opcode, instruction.to, instruction.a, instruction.b);
  const bool on_fabric = std::ranges::any_of(op.places, &Place::on_fabric);
  const int wavelets = on_fabric ? divide_up(op.elements * bytes_of(op.type()), 4) : 0;
  return std::max<std::int64_t>(wavelets, element_cycles(op, 1, machine));
}

}  // namespace

Schedule::Schedule(Plan plan, const Machine& machine, const InitialValues& initial)
    : plan_(std::move(plan)), machine_(machine), initial_(initial) {
  std::array<std::vector<int>, 2> examples;
  for (const int axis : {0, 1}) {
    std::map<std::vector<int>, int> known;
    for (int position = 0; position < plan_.tiling.pes(axis); ++position) {
      const auto [kind, is_new] = known.try_emplace(surroundings(plan_, axis, position), known.size());
      if (is_new) examples[axis].push_back(position);
      kinds_[axis].push_back(kind->second);
    }
  }
  for (const int x : examples[0]) {
    roles_.emplace_back();
    for (const int y : examples[1]) {
      Role& role = roles_.back().emplace_back(Role{{x, y}, write_script(plan_, {x, y})});
      for (const Lane& lane : plan_.lanes) {
        std::ranges::move(lane.routes({x, y}, filtered_echo(plan_, lane, {x, y})),
                          std::back_inserter(role.routes));
      }
    }
  }
  int traded = 0;  // Pointers to arrays.
  for (int slot = 0; slot < plan_.rotation.slots(); ++slot)
    traded += plan_.rotation.ring(slot).size() > 1 ? 1 : 0;
  end_of_step_ = {.loads = traded, .stores = traded, .loops = 1};
}

const Schedule::Role& Schedule::role_of(Coord at) const { return roles_[kinds_[0][at.x]][kinds_[1][at.y]]; }

// An array that the first step writes needs only the cells that it leaves alone.
Contents Schedule::contents_of(int slot) const {
  const int field = plan_.rotation.field_of(slot);
  const Box skipped = slot == field ? Box{} : plan_.work.fields[field].updated;
  const auto fill = [this, slot, field, skipped]<class T>(Coord at, std::span<T> array) {
    const Box own = plan_.tiling.block_of(at);
    const Triple origin = plan_.tiling.origin(at);
    std::vector<float> values;
    const auto fill_run = [&](int x, int y, Depths depths) {
      values.resize(depths.size());
      initial_.fill(field, {origin[0] + x, origin[1] + y, depths.low}, values);
      std::ranges::transform(values, array.begin() + plan_.memory->index_in(slot, {x, y, depths.low}),
                             [](float value) { return T(value); });
    };
    for (int x = 0; x < own.high[0]; ++x) {
      for (int y = 0; y < own.high[1]; ++y) {
        const bool has_gap = skipped.spans(0, origin[0] + x) && skipped.spans(1, origin[1] + y);
        if (has_gap) fill_run(x, y, {0, skipped.low[2]});
        fill_run(x, y, {has_gap ? skipped.high[2] : 0, own.high[2]});
      }
    }
  };
  return plan_.memory->type() == Type::F16 ? Contents::generated<Half>(fill)
                                           : Contents::generated<float>(fill);
}

// Where the queue decides the microthread, the sends and the receives must not share a number.
void Schedule::bind_queues(PeBuilder& pe) const {
  const bool keeps_apart =
      machine_.pe.microthread_follows_queue && std::ssize(machine_.pe.input_queue_wavelets) >= 2 * kLinks;
  for (int index = 0; index < std::ssize(plan_.lanes); ++index) {
    const Lane& lane = plan_.lanes[index];
    if (const auto color = lane.outgoing(pe.at())) pe.bind_output(*color, index);
    if (const auto color = lane.incoming(pe.at()))
      pe.bind_input(*color, keeps_apart ? kLinks + index : index);
  }
}

namespace {

void require_threads_for(const Script& script, const Program& program, Coord at) {
  ColorSet receives = 0;
  ColorSet sends = 0;
  for (const Instruction& instruction : script) {
    if (instruction.kind == Instruction::Kind::JoinAll) receives = sends = 0;
    if (instruction.kind != Instruction::Kind::Async) continue;
    if (instruction.to.on_fabric()) {
      sends |= bit_of(instruction.to.color);
    } else {
      receives |= bit_of(instruction.a.on_fabric() ? instruction.a.color : instruction.b.color);
    }
    require_microthreads(program, at, receives, sends);
  }
}

}  // namespace

Program Schedule::program(int steps) const {
  Program program(machine_);
  program.phase("compute");  // In the order of Phase.
  program.phase("exchange");
  const std::vector<ArrayPlan>& arrays = plan_.memory->arrays();
  std::vector<Contents> contents(arrays.size());
  for (int slot = 0; slot < plan_.rotation.slots(); ++slot) contents[slot] = contents_of(slot);

  const Mesh used = plan_.tiling.used();
  for (std::size_t index = 0; index < used.size(); ++index) {
    PeBuilder pe = program.at(used.coord(index));
    bind_queues(pe);
    for (const auto& [color, routing] : role_of(pe.at()).routes) pe.route(color, routing);
    for (std::size_t array = 0; array < arrays.size(); ++array) {
      pe.align_to_banks(arrays[array].bank_offset_bytes);
      pe.allocate(arrays[array].name, plan_.memory->type(), arrays[array].size, contents[array]);
    }
    pe.start("steps", [this, steps](Pe& self) { return run(self, steps); });
  }
  for (const std::vector<Role>& roles : roles_) {
    for (const Role& role : roles) require_threads_for(role.script, program, role.example);
  }
  return program;
}

// Apart from the task, so that its operands are not kept in the frame of every PE's coroutine.
Issue Schedule::issue(Pe& pe, const Instruction& instruction, int step) const {
  if (instruction.kind == Instruction::Kind::Control)
    return pe.send_control(instruction.to.color, instruction.control);
  const auto now = [&](Operand operand) {
    if (operand.in_memory() && operand.array < plan_.rotation.slots()) {
      operand.array = static_cast<std::uint16_t>(plan_.rotation.array(operand.array, step));
    }
    return operand;
  };
  return pe.apply(instruction.opcode, now(instruction.to), now(instruction.a), now(instruction.b),
                  instruction.factor);
}

Task Schedule::run(Pe& pe, int steps) const {
  using Kind = Instruction::Kind;
  static constexpr Work kLoop{.loops = 1};
  static constexpr Async kAheadOfMainThread{Priority::Medium};  // Or nothing would overlap.
  std::array<Pending, 2 * kLinks> started{};
  int live = 0;
  for (int step = 0; step < steps; ++step) {
    for (const Instruction& instruction : role_of(pe.at()).script) {
      if (step < instruction.first_step || step > instruction.last_step) continue;
      if (instruction.kind == Kind::Async) {
        const Pending pending = co_await issue(pe, instruction, step).async(kAheadOfMainThread);
        started[live++] = pending;
      } else if (instruction.kind == Kind::JoinAll) {
        for (; live > 0; live = std::max(0, live - 2)) {
          co_await pe.join(started[live - 1], started[std::max(0, live - 2)]);
        }
      } else if (instruction.kind == Kind::Enter) {
        co_await pe.enter(static_cast<PhaseId>(instruction.phase));
      } else if (instruction.kind == Kind::NextChunk) {
        pe.work(kLoop);
      } else {
        co_await issue(pe, instruction, step);
      }
    }
    pe.work(end_of_step_);
  }
  for (int array = plan_.rotation.slots(); array < std::ssize(plan_.memory->arrays()); ++array) {
    pe.release(plan_.memory->buffer(array));
  }
}

StepBound Schedule::step_bound() const {
  StepBound most;
  for (const std::vector<Role>& roles : roles_) {
    for (const Role& role : roles) {
      std::int64_t cycles = 0;
      for (const Instruction& instruction : role.script) {
        const bool every_step = instruction.last_step == Instruction{}.last_step;
        if (instruction.a.kind != Operand::Kind::None && every_step)
          cycles += least_cycles(instruction, machine_);
      }
      if (cycles > most.cycles) most = {role.example, cycles};
    }
  }
  return most;
}

void Schedule::touch_fields(const Result& result) const {
  const Mesh used = plan_.tiling.used();
  for (std::size_t index = 0; index < used.size(); ++index) {
    Sram& sram = result.memory[result.mesh.index(used.coord(index))];
    for (int array = 0; array < plan_.rotation.slots(); ++array) sram.bytes(plan_.memory->buffer(array));
  }
}

void Schedule::read(const Result& result, int step, int field, Triple first, std::span<float> values) const {
  const Triple block = plan_.tiling.block;
  const Coord at{first[0] / block[0], first[1] / block[1]};
  const int array = plan_.rotation.array(field, step);
  const std::int64_t start =
      plan_.memory->index_in(array, {first[0] % block[0], first[1] % block[1], first[2]});
  const auto widen = [&](const auto& handle) {
    std::ranges::transform(result.values(at, handle).subspan(start, values.size()), values.begin(),
                           [](auto value) { return static_cast<float>(value); });
  };
  const Buffer buffer = plan_.memory->buffer(array);
  if (buffer.type == Type::F16) {
    widen(Array<Half>{buffer});
  } else {
    widen(Array<float>{buffer});
  }
}

}  // namespace wsesim::stencil
