// Core's handling of vector operations: their price, their claim on queues, microthreads and memory.
#include "pe/core.hpp"
#include "sim/core/error.hpp"

namespace wsesim {
namespace {

std::uint16_t array_bit(const Operand& operand) { return operand.in_memory() ? 1U << operand.array % 16 : 0; }

}  // namespace

// Returns whether the operation has a fabric operand, and so is left to the engine.
bool Core::issue(Operation& operation, Descriptors descriptors) {
  int vectors = 0;
  int bytes_an_element = 0;
  bool on_fabric = false;
  for (Place* place : {&operation.destination, &operation.a, &operation.b}) {
    if (place->in_memory()) {
      sram_.locate(*place);
      bytes_an_element += bytes_of(place->type);
    }
    on_fabric = on_fabric || place->on_fabric();
    vectors += place->in_memory() || place->on_fabric() ? 1 : 0;
  }
  operation.settle();

  const Costs& costs = context_.machine.costs;
  const int loaded = descriptors == Descriptors::Load ? vectors : 0;
  debt_ += debt_of(costs.vector_start_cycles + loaded * costs.descriptor_load_cycles);
  activity_.sram_bytes += std::int64_t{operation.elements} * bytes_an_element;
  if (is_float(operation.destination.type) && operation.opcode != Opcode::Move) {
    activity_.float_operations +=
        std::int64_t{operation.elements} * (operation.opcode == Opcode::MultiplyAdd ? 2 : 1);
  }

  const std::int64_t cycles = element_cycles(operation, context_.machine);
  if (on_fabric) {
    stage(operation, cycles);
    return true;
  }
  if (live_count_ > 0) {
    check_not_owned(operation.destination, true);
    check_not_owned(operation.a, false);
    check_not_owned(operation.b, false);
  }
  if (PeTimeline* record = timeline()) {
    const Cycle begin = now_ + debt_ / kDebtPerCycle;
    record->memory_operation(begin, begin + cycles, running_, operation);
  }
  debt_ += cycles * kDebtPerCycle;
  arithmetic_ += cycles * kDebtPerCycle;
  if (sram_.keeps(operation.destination.type)) compute(operation, 0, operation.elements);
  return false;
}

void Core::stage(const Operation& operation, std::int64_t element_cycles) {
  await({Effect::Kind::Start});
  staged_.reset(new Transfer{.operation = operation, .task = running_, .serial = ++last_serial_});
  Transfer& transfer = *staged_;
  if (operation.destination.on_fabric()) transfer.output = operation.destination.color;
  if (operation.a.on_fabric()) transfer.input = operation.a.color;
  if (operation.b.on_fabric()) transfer.input = operation.b.color;
  transfer.wavelets = divide_up(operation.elements, transfer.elements_per_wavelet());
  transfer.has_values = sram_.keeps(operation.destination.type);

  const std::int64_t beyond_steps = std::max<std::int64_t>(0, element_cycles - transfer.wavelets);
  debt_ += beyond_steps * kDebtPerCycle;
  arithmetic_ += (beyond_steps + transfer.wavelets) * kDebtPerCycle;
}

// Returns null for an empty transfer, which is complete at once.
const Transfer* Core::start_staged() {
  std::unique_ptr<Transfer> transfer = std::move(staged_);
  if (transfer->wavelets == 0) {
    if (transfer->advances_switch()) throw ProgramError("an empty send cannot advance a switch");
    if (transfer->async) signal(*transfer->async);
    return nullptr;
  }
  check_queues(*transfer);
  check_not_owned(transfer->operation.destination, true);
  check_not_owned(transfer->operation.a, false);
  check_not_owned(transfer->operation.b, false);
  if (transfer->async) {
    for (const TaskId task : {transfer->async->activate, transfer->async->unblock}) {
      if (task != kNoTask) state_of(task);  // Refuses a foreign handle now, while the task can be named.
    }
    transfer->thread = free_microthread(*transfer) + 1;
  }

  transfer->start = now_;
  if (PeTimeline* record = timeline()) record->begin_transfer(*transfer);

  const int thread = transfer->thread;
  if (thread >= std::ssize(live_)) live_.resize(thread + 1);
  served_cycles_ += transfer->wavelets;
  ++live_count_;
  if (transfer->input) live_inputs_ |= bit_of(*transfer->input);
  if (transfer->output) live_outputs_ |= bit_of(*transfer->output);
  const Operation& operation = transfer->operation;
  Live& live = live_[thread];
  live = {nullptr, transfer->serial,
          static_cast<std::uint16_t>(array_bit(operation.a) | array_bit(operation.b)),
          array_bit(operation.destination)};
  live.transfer = std::move(transfer);
  return live.transfer.get();
}

int Core::free_microthread(const Transfer& wanted) const {
  const PeDescription& pe = context_.machine.pe;
  if (pe.microthread_follows_queue) {
    const int id = wanted.output ? image_.outputs.queue(*wanted.output) : image_.inputs.queue(*wanted.input);
    if (id >= pe.microthreads) throw ProgramError("queue {} has no microthread of its number", id);
    if (transfer(id + 1) != nullptr) {
      throw ProgramError("microthread {} is in use: on this machine an operation takes that of its queue",
                         id);
    }
    return id;
  }
  for (int id = 0; id < pe.microthreads; ++id) {
    if (transfer(id + 1) == nullptr) return id;
  }
  throw ProgramError("all {} microthreads are in use", pe.microthreads);
}

void Core::check_queues(const Transfer& wanted) const {
  const auto unbound = [](const QueueBindings& queues, Color color) {
    return index_of(color) >= kMaxColors || queues.queue(color) == QueueBindings::kUnbound;
  };
  if (wanted.input && unbound(image_.inputs, *wanted.input)) {
    throw ProgramError("it receives colour {}, which has no route down the ramp here",
                       index_of(*wanted.input));
  }
  if (wanted.output && unbound(image_.outputs, *wanted.output)) {
    throw ProgramError("it sends colour {}, which has no route from the ramp here", index_of(*wanted.output));
  }
  if (wanted.input && (live_inputs_ & bit_of(*wanted.input)) != 0) {
    throw ProgramError("two live operations share the input queue of colour {}", index_of(*wanted.input));
  }
  if (wanted.output && (live_outputs_ & bit_of(*wanted.output)) != 0) {
    throw ProgramError("two live operations share the output queue of colour {}", index_of(*wanted.output));
  }
}

void Core::check_not_owned(const Operand& operand, bool writes) const {
  if (live_count_ == 0 || !operand.in_memory()) return;
  for (const Live& slot : live_) {
    if (((slot.arrays_written | (writes ? slot.arrays_read : 0)) & array_bit(operand)) == 0) continue;
    const Transfer* live = slot.transfer.get();
    const Operation& owner = live->operation;
    const bool touches_destination = overlap(operand, owner.destination);
    if (touches_destination || (writes && (overlap(operand, owner.a) || overlap(operand, owner.b)))) {
      throw ProgramError("it {} '{}' while a live {} on colour {} is {} it. Join that operation first",
                         writes ? "writes" : "reads", image_.arrays[operand.array].name,
                         name_of(owner.opcode), index_of(live->input ? *live->input : *live->output),
                         touches_destination ? "writing" : "reading");
    }
  }
}

}  // namespace wsesim
