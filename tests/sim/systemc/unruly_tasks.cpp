#include "tests/sim/systemc/unruly_tasks.hpp"

namespace wsesim::testing {
namespace {

constexpr int kMicrothreads = 8;  // The last four are for the two ends of two FIFOs.

void note(Pe& pe, std::int64_t value) {
  const auto word = static_cast<std::uint32_t>(value);
  pe.log(std::as_bytes(std::span(&word, 1)));
}

// Adds to a word of raw memory, as compiled scalar code does.
Task add_to_word(Pe& pe, int address, std::uint32_t value) {
  if (pe.raw().may_be_live(address, 4, value != 0)) co_await pe.reach(address, 4, value != 0);
  std::uint32_t word = 0;
  std::memcpy(&word, pe.raw().at(address), 4);
  note(pe, word);
  word += value;
  if (value != 0) std::memcpy(pe.raw().at(address), &word, 4);
  pe.charge(1250, 250, {.scalar_instructions = 2});
}

Task release(Pe& pe, const UnrulyPlan& plan, Color color) {
  co_await pe.yield();
  Routing routing = pe.routing(color);
  note(pe, routing.start);
  if (!routing.torn_down && !plan.is_reckless) co_return;
  const std::int64_t now = count_of(pe.now());
  routing.torn_down = false;
  routing.start = static_cast<int>(now % std::ssize(routing.positions));
  if ((plan.rewritable & bit_of(color)) != 0) {
    Directions& outputs = routing.positions[routing.start].outputs;
    outputs = outputs.has(Ramp) ? outputs.without(Ramp) : outputs | Ramp;
  }
  co_await pe.configure(color, routing, now % 3 == 0);
}

class Stage {
 public:
  Stage(Pe& pe, const UnrulyPlan& plan, std::uint64_t seed) : pe_(pe), plan_(plan), dice_(seed) {}

  Task run() {
    for (int actions = dice_.between(2, 16); actions > 0; --actions) {
      pe_.at_line(dice_.chance(0.5) ? plan_.line : SourceLine::Unknown);
      const auto action = dice_.one_of({&Stage::transfer, &Stage::transfer, &Stage::transfer,
                                        &Stage::transfer, &Stage::transfer, &Stage::touch_memory,
                                        &Stage::touch_memory, &Stage::block_a_while, &Stage::tend_a_color});
      co_await (this->*action)();
    }
    for (const Color color : plan_.routed) co_await release(pe_, plan_, color);
  }

 private:
  int address() { return kUnrulyAddress + 2 * dice_.between(0, kUnrulyBytes / 4); }

  // Of at most 24 elements.
  Operand memory(Type type, int elements) {
    const Buffer all = raw(type);
    if (dice_.chance(0.6)) return all.slice(address(), elements);
    if (dice_.chance(0.3)) return all.slice(address(), elements).circular(5, dice_.between(0, 4));
    if (elements % 2 == 0 && dice_.chance(0.4)) return all.nested(address(), {{2, 3}, {elements / 2, 1}});
    const int stride = dice_.one_of({0, 2, -1});
    return all.strided(address() + (stride < 0 ? 4 * elements : 0), elements, stride);
  }

  Opcode opcode_for(Type type) {
    using enum Opcode;
    if (is_float(type)) return dice_.one_of({Add, Subtract, Max, MultiplyAdd});
    return dice_.one_of({Add, Add, Subtract, Xor, Max, ShiftRight, AddWithCarry});
  }

  Pending last_on(int microthread) { return {pe_.load(plan_.pending, microthread)}; }

  // Another stage may take one of the microthreads while this one waits.
  Task join(int first, int second) {
    for (bool is_free = false; !is_free;) {
      const Pending one = last_on(first);
      const Pending other = last_on(second);
      co_await pe_.join(one, other);
      is_free = one.serial == last_on(first).serial && other.serial == last_on(second).serial;
    }
  }

  struct Drawn {
    Opcode opcode = Opcode::Move;
    Operand to;
    Operand a;
    Operand b;
    int microthread = 0;
  };

  Drawn draw_operation() {
    const Type type = dice_.one_of({Type::U32, Type::U32, Type::I16, Type::U16, Type::F32, Type::F16});
    const bool packed = bytes_of(type) == 2 && dice_.chance(0.4);
    const int elements = dice_.between(1, dice_.chance(0.5) ? 4 : 24);
    const auto input = [&] { return receive(dice_.among(plan_.inputs), elements, type).packed(packed); };
    Drawn drawn{
        .to = memory(type, elements), .a = memory(type, elements), .microthread = dice_.between(0, 3)};
    if (!plan_.outputs.empty() && dice_.chance(0.6))
      drawn.to =
          send(dice_.among(plan_.outputs), elements, type).packed(packed).then_advance(dice_.chance(0.15));
    if (!plan_.inputs.empty() && dice_.chance(drawn.to.on_fabric() ? 0.2 : 0.8)) drawn.a = input();
    if (dice_.chance(0.4)) {
      drawn.opcode = opcode_for(type);
      drawn.b = drawn.to.in_memory() && dice_.chance(0.5) ? drawn.to : memory(type, elements);
      if (const Operand second = plan_.inputs.empty() ? drawn.a : input();
          drawn.a.on_fabric() && second.color != drawn.a.color && dice_.chance(0.3))
        drawn.b = second;
    }
    if (!plan_.fifos.empty() && dice_.chance(0.5)) add_fifo(drawn, type, elements);
    add_traits(drawn);
    return drawn;
  }

  void add_fifo(Drawn& drawn, Type type, int elements) {
    const FifoId fifo = dice_.among(plan_.fifos);
    const bool pushes = drawn.a.on_fabric() || (!drawn.to.on_fabric() && dice_.chance(0.5));
    if (pushes) {
      drawn.to = push_to(fifo, elements, type);
    } else {
      (drawn.opcode == Opcode::Move ? drawn.a : drawn.b) = pop_from(fifo, elements, type);
    }
    drawn.microthread = 4 + 2 * static_cast<int>(fifo) + (pushes ? 1 : 0);
  }

  void add_traits(Drawn& drawn) {
    const auto on_a_color = [](const Operand& operand) {
      return operand.on_fabric() && !operand.has(Operand::IsFifo);
    };
    if (!on_a_color(drawn.to)) return;
    if (dice_.chance(plan_.control_share)) {
      const int count = dice_.between(1, 3);
      drawn = {.to = send(drawn.to.color, count, Type::U32).as_control().then_advance(dice_.chance(0.1)),
               .a = plan_.controls.strided(dice_.between(0, plan_.controls.size - count), count,
                                           dice_.between(0, 1))};
    } else if (on_a_color(drawn.a) && drawn.a.type == Type::U32 && drawn.opcode == Opcode::Move) {
      drawn.to = drawn.to.transforming_control();
      drawn.a = drawn.a.transforming_control();
    } else if (dice_.chance(0.2)) {
      drawn.to = drawn.to.with_index(dice_.between(0, 0xffff)).zeroing(drawn.a.in_memory() ? 1 : 0);
    }
  }

  Task transfer() {
    const Drawn drawn = draw_operation();
    if (!drawn.to.on_fabric() && !drawn.a.on_fabric() && !drawn.b.on_fabric()) {
      co_await pe_.apply(drawn.opcode, drawn.to, drawn.a, drawn.b, 0.5F);
      co_return;
    }
    // A FIFO has one operation at each end, where a busy microthread only stalls the task.
    if (drawn.microthread >= 4 || dice_.chance(0.85)) co_await join(drawn.microthread, drawn.microthread);
    const bool receives = drawn.a.on_fabric() && !drawn.a.has(Operand::IsFifo);
    const Descriptors descriptors = dice_.one_of({Descriptors::Load, Descriptors::Priced});
    Issue issue = receives && dice_.chance(plan_.control_share / 3)
                      ? pe_.discard_until_control(drawn.a.color, dice_.between(1, 2), descriptors)
                      : pe_.apply(drawn.opcode, drawn.to, drawn.a, drawn.b, 0.5F, descriptors);
    if (receives && dice_.chance(plan_.control_share))
      issue = issue.until_control({.activate = dice_.chance(0.5) ? plan_.side_task : kNoTask});
    if (dice_.chance(plan_.blocking_share)) {
      co_await issue;
      note(pe_, pe_.elements_left());
      co_return;
    }
    Async how{.priority = dice_.one_of({Priority::Low, Priority::Low, Priority::Medium, Priority::High}),
              .microthread = static_cast<std::int8_t>(drawn.microthread)};
    if (dice_.chance(0.3)) how.activate = plan_.side_task;
    if (!plan_.inputs.empty() && dice_.chance(0.2)) how.unblock_channel = dice_.among(plan_.inputs);
    const Pending pending = co_await issue.async(how);
    pe_.store(plan_.pending, drawn.microthread, pending.serial);
  }

  // Polls a word, or writes here and there.
  Task touch_memory() {
    const int polled = address();
    const bool polls = dice_.chance(0.4);
    for (int times = dice_.between(1, 12); times > 0; --times) {
      co_await add_to_word(pe_, polls ? polled : address(), polls ? 0 : dice_.word());
      if (dice_.chance(0.3)) co_await pe_.yield(dice_.between(0, 6));
    }
  }

  Task block_a_while() {
    const int microthread = dice_.between(0, kMicrothreads - 1);
    const Color channel = dice_.among(plan_.routed);
    co_await pe_.block_microthread(microthread);
    co_await pe_.block_channel(channel);
    const Priority priority = dice_.one_of({Priority::Low, Priority::High});
    co_await pe_.set_priority(plan_.side_task, priority);
    if (dice_.chance(0.2)) co_await transfer();
    co_await pe_.yield(dice_.between(0, 30));
    co_await pe_.unblock_microthread(microthread);
    if (dice_.chance(0.8)) co_await pe_.unblock_channel(channel);
  }

  Task tend_a_color() {
    const Color color = dice_.among(plan_.routed);
    co_await release(pe_, plan_, color);
    const auto flush = dice_.one_of({&Pe::flush_input, &Pe::flush_output});
    co_await (pe_.*flush)(color);
    note(pe_, 100 * pe_.in_input_queue(color) + pe_.in_output_queue(color));
    if (plan_.rebinds) co_await rebind(dice_.chance(0.6));
  }

  // Lends a queue to the spare colour for a while, and then takes the same one or the last.
  Task rebind(bool is_input) {
    const std::vector<Color>& colors = is_input ? plan_.inputs : plan_.outputs;
    if (colors.empty()) co_return;
    const Color color = colors.front();
    for (std::uint32_t before = 1, after = 0; before != after;) {
      before = started();
      for (int microthread = 0; microthread < kMicrothreads; microthread += 2)
        co_await join(microthread, microthread + 1);
      after = started();
    }
    co_await pe_.yield();
    if ((is_input ? pe_.in_input_queue(color) : pe_.in_output_queue(color)) > 0 && !plan_.is_reckless)
      co_return;
    const auto bind = [&](Color to, int queue) {
      return is_input ? pe_.bind_input(to, queue) : pe_.bind_output(to, queue);
    };
    const int queue = dice_.chance(0.5) ? index_of(color) : 7;
    co_await bind(color, queue);
    co_await bind(plan_.spare, queue);
    co_await pe_.yield(dice_.between(0, 40));
    co_await bind(color, queue);
  }

  std::uint32_t started() {
    std::uint32_t sum = 0;
    for (int microthread = 0; microthread < kMicrothreads; ++microthread) sum += last_on(microthread).serial;
    return sum;
  }

  Pe& pe_;
  const UnrulyPlan& plan_;
  Dice dice_;
};

}  // namespace

Task unruly_stage(Pe& pe, const UnrulyPlan& plan, std::uint64_t seed) {
  Stage stage(pe, plan, seed);
  co_await stage.run();
}

Task unruly_consumer(Pe& pe, int tag) {
  const std::uint32_t word = co_await pe.take_trigger();
  note(pe, count_of(pe.now()) * 256 + tag);
  co_await add_to_word(pe, kUnrulyAddress + 4 * static_cast<int>(word % 61), word);
}

Task unruly_side_task(Pe& pe) {
  const Cycle now = co_await pe.read_timer();
  note(pe, count_of(now));
}

Task unruly_teardown(Pe& pe, const UnrulyPlan& plan) {
  co_await unruly_side_task(pe);
  note(pe, pe.take_flushed_inputs() << 16 | pe.take_flushed_outputs());
  const ColorSet torn_down = pe.take_teardowns();
  for (const Color color : plan.routed) {
    if ((torn_down & bit_of(color)) != 0) co_await release(pe, plan, color);
  }
}

}  // namespace wsesim::testing
