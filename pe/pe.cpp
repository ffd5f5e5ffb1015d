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
  on_fabric_->debt_ += on_fabric_->group_.async_start;
  return {{}, &on_fabric_->last_serial_};
}

Core& Pe::core() { return static_cast<Core&>(*this); }
const Core& Pe::core() const { return static_cast<const Core&>(*this); }

Coord Pe::at() const { return core().at(); }
Mesh Pe::mesh() const { return core().group_.machine.mesh; }

Issue Pe::apply(Opcode opcode, In to, In a, In b, float factor, Descriptors descriptors) {
  return Issue(core().issue(opcode, to, a, b, factor, descriptors) ? &core() : nullptr);
}

Issue Pe::send_control(Color color, Control control, Descriptors descriptors) {
  const Issue issue = move(send(color, 1, Type::U32), integer_constant(0), descriptors);
  core().staged_->control = control;
  core().staged_->has_values = false;
  return issue;
}

const void* Pe::receive_into_register(Color color, Type type, bool with_set_up) {
  Core& self = core();
  if (with_set_up) self.debt_ += self.group_.set_up[0];
  self.register_ = 0;
  Operation operation(Opcode::Move, Buffer{Core::kRegisterArray, type}.slice(0, 1), receive(color, 1, type),
                      {});
  operation.places[Operation::Destination].data = reinterpret_cast<std::byte*>(&self.register_);
  self.stage(std::move(operation), 1).input = color;
  return &self.register_;
}

void Pe::work(const Work& work, std::int64_t times) {
  const Costs& c = core().group_.machine.costs;
  const double arithmetic = work.floats * c.float_cycles + work.divides * c.divide_cycles;
  const double cycles = cycles_of(work, c);
  if (times < 0 || arithmetic < 0 || cycles < arithmetic) throw ProgramError("work cannot be negative");
  core().debt_ += times * debt_of(cycles);
  core().arithmetic_ += times * debt_of(arithmetic);

  Activity& activity = core().group_.activity;
  activity.float_operations += times * (work.floats + work.divides);
  activity.sram_bytes += times * 4 * (work.loads + work.stores);
  activity.scalar_instructions +=
      times * (work.integers + work.loads + work.stores + work.branches + work.taken_branches + work.loops +
               work.descriptor_updates + work.descriptor_loads);
}

void Pe::spin(std::int64_t cycles) {
  if (cycles < 0) throw ProgramError("work cannot be negative");
  core().debt_ += cycles * kDebtPerCycle;
}

std::byte* Pe::element(Buffer buffer, int index, bool writes) {
  std::byte* found = core().sram_.element(buffer, index);
  if (core().has_live_transfers()) [[unlikely]]
    core().check_not_owned(buffer, index, writes);
  return found;
}

void Pe::release(Buffer buffer) {
  core().check_not_owned(buffer, true);
  core().sram_.release(buffer);
}

Awaited<> Pe::join(Pending first, Pending second) {
  core().state_of(core().running_).joined = {first, second};
  core().await({Core::Effect::Kind::Join});
  return {};
}

Awaited<> Pe::activate(TaskId task) {
  core().await({Core::Effect::Kind::Activate, static_cast<std::uint8_t>(task)});
  return {};
}

Awaited<> Pe::block(TaskId task) {
  core().await({Core::Effect::Kind::Block, static_cast<std::uint8_t>(task)});
  return {};
}

Awaited<> Pe::unblock(TaskId task) {
  core().await({Core::Effect::Kind::Unblock, static_cast<std::uint8_t>(task)});
  return {};
}

Awaited<> Pe::reroute(const Reroute& reroute) {
  if (reroute.routing == nullptr || reroute.at != at())
    throw ProgramError("a PE can reroute only its own router");
  core().debt_ += debt_of(core().group_.machine.costs.reroute_cycles);
  core().await({Core::Effect::Kind::Reroute, static_cast<std::uint8_t>(reroute.color)});
  core().rerouting_ = reroute.routing;
  return {};
}

Awaited<Cycle> Pe::read_timer() {
  core().debt_ += debt_of(core().group_.machine.costs.timer_cycles);
  core().await({Core::Effect::Kind::Timer});
  return {{}, &core().group_.now};
}

Awaited<> Pe::enter(PhaseId phase) {
  core().await({Core::Effect::Kind::Phase, static_cast<std::uint8_t>(phase)});
  return {};
}

}  // namespace wsesim
