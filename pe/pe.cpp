#include "pe/pe.hpp"

#include "pe/core.hpp"
#include "sim/core/error.hpp"

namespace wsesim {

double cycles_of(const Work& work, const Costs& c) {
  return work.floats * c.float_cycles + work.divides * c.divide_cycles + work.integers * c.integer_cycles +
         work.loads * c.load_cycles + work.stores * c.store_cycles + work.branches * c.branch_cycles +
         work.taken_branches * c.taken_branch_cycles + work.loops * c.loop_cycles +
         work.descriptor_updates * c.descriptor_update_cycles +
         work.descriptor_loads * c.descriptor_load_cycles;
}

Awaited<Pending> Issue::async(Async how) const {
  if (on_fabric_ == nullptr)
    throw ProgramError("only an operation with a fabric operand can be asynchronous");
  on_fabric_->staged_->async = how;
  on_fabric_->debt_ += debt_of(on_fabric_->context_.machine.costs.async_start_cycles);
  return {{}, &on_fabric_->last_serial_};
}

Coord Pe::at() const { return core_.at_; }
Mesh Pe::mesh() const { return core_.context_.machine.mesh; }

Issue Pe::apply(Opcode opcode, In to, In a, In b, float factor, Descriptors descriptors) {
  Operation operation{opcode, factor, 0, {to}, {a}, {b}};
  return Issue(core_.issue(operation, descriptors) ? &core_ : nullptr);
}

Issue Pe::send_control(Color color, Control control, Descriptors descriptors) {
  const Issue issue = move(send(color, 1, Type::U32), integer_constant(0), descriptors);
  core_.staged_->control = control;
  core_.staged_->has_values = false;
  return issue;
}

const void* Pe::receive_into_register(Color color, Type type, bool with_set_up) {
  if (with_set_up) core_.debt_ += debt_of(core_.context_.machine.costs.vector_start_cycles);
  core_.register_ = 0;
  const Place word{Buffer{.id = Core::kRegisterArray, .type = type}.slice(0, 1), 0,
                   reinterpret_cast<std::byte*>(&core_.register_)};
  core_.stage({Opcode::Move, 0, 1, word, {receive(color, 1, type)}}, 1);
  return &core_.register_;
}

void Pe::work(const Work& work, std::int64_t times) {
  const Costs& c = core_.context_.machine.costs;
  const double arithmetic = work.floats * c.float_cycles + work.divides * c.divide_cycles;
  const double cycles = cycles_of(work, c);
  if (times < 0 || arithmetic < 0 || cycles < arithmetic) throw ProgramError("work cannot be negative");
  core_.debt_ += times * debt_of(cycles);
  core_.arithmetic_ += times * debt_of(arithmetic);

  Activity& activity = core_.activity_;
  activity.float_operations += times * (work.floats + work.divides);
  activity.sram_bytes += times * 4 * (work.loads + work.stores);
  activity.scalar_instructions +=
      times * (work.integers + work.loads + work.stores + work.branches + work.taken_branches + work.loops +
               work.descriptor_updates + work.descriptor_loads);
}

void Pe::spin(std::int64_t cycles) {
  if (cycles < 0) throw ProgramError("work cannot be negative");
  core_.debt_ += cycles * kDebtPerCycle;
}

std::byte* Pe::element(Buffer buffer, int index, bool writes) {
  Place place{buffer.slice(index, 1)};
  core_.sram_.locate(place);
  core_.check_not_owned(place, writes);
  return place.data;
}

void Pe::release(Buffer buffer) {
  core_.check_not_owned(buffer, true);
  core_.sram_.release(buffer);
}

Awaited<> Pe::join(Pending first, Pending second) {
  core_.state_of(core_.running_).joined = {first, second};
  core_.await({Core::Effect::Kind::Join});
  return {};
}

Awaited<> Pe::activate(TaskId task) {
  core_.await({Core::Effect::Kind::Activate, static_cast<std::uint8_t>(task)});
  return {};
}

Awaited<> Pe::block(TaskId task) {
  core_.await({Core::Effect::Kind::Block, static_cast<std::uint8_t>(task)});
  return {};
}

Awaited<> Pe::unblock(TaskId task) {
  core_.await({Core::Effect::Kind::Unblock, static_cast<std::uint8_t>(task)});
  return {};
}

Awaited<> Pe::reroute(const Reroute& reroute) {
  if (reroute.routing == nullptr || reroute.at != at())
    throw ProgramError("a PE can reroute only its own router");
  core_.debt_ += debt_of(core_.context_.machine.costs.reroute_cycles);
  core_.await({Core::Effect::Kind::Reroute, 0, reroute});
  return {};
}

Awaited<Cycle> Pe::read_timer() {
  core_.debt_ += debt_of(core_.context_.machine.costs.timer_cycles);
  core_.await({Core::Effect::Kind::Timer});
  return {{}, &core_.now_};
}

Awaited<> Pe::enter(PhaseId phase) {
  core_.await({Core::Effect::Kind::Phase, static_cast<std::uint8_t>(phase)});
  return {};
}

}  // namespace wsesim
