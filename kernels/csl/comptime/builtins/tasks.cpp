// Builtins for colours, queues and task ids, for binding and signalling tasks, and for a PE's registers.
#include <algorithm>

#include "kernels/csl/comptime/builtins/builtin.hpp"
#include "kernels/csl/ir/descriptor.hpp"

namespace wsesim::csl {
namespace {

using TaskKind = BoundTask::Kind;

Value make_handle(BuiltinCall call, const Type* type, int least, int most) {
  const Value number = call[0];
  if (number.type == type) return number;
  if (number.is_known())
    return {type, call.e.integer_of(number, least, most, fmt::format("the number of this {}", type->name))};
  return call.e.calculate(Arithmetic::Convert, type, call.e.untyped(number));
}

int last_queue(BuiltinCall call, bool is_output) {
  const PeDescription& pe = call.e.workspace.machine.pe;
  return std::min(static_cast<int>((is_output ? pe.output_queue_wavelets : pe.input_queue_wavelets).size()),
                  dsd::kMostQueues) -
         1;
}

Value data_task_id(BuiltinCall call) {
  Types& types = call.e.types;
  const Value channel = call[0];
  call.e.expect(channel, channel.type == (call.is_wse3() ? types.input_queue : types.color),
                call.is_wse3() ? "an input_queue, as on WSE-3" : "a color, as on WSE-2");
  if (channel.is_known() && !call.is_wse3()) routable_color(call.e, channel);
  return channel.retyped(types.data_task_id);
}

BoundTask& add_task(BuiltinCall call, TaskKind kind, Entry entry, int id) {
  int bits = 0;
  for (const Scalar parameter : entry.parameters) bits += parameter.bits;
  if (kind == TaskKind::Local && bits > 0)
    call.e.fail("the local task '{}' cannot have parameters", entry.name);
  if (kind == TaskKind::Data && bits == 0)
    call.e.fail("the data task '{}' needs a parameter for its wavelet", entry.name);
  if (bits > 32 || entry.parameters.size() > 32)
    call.e.fail("the parameters of '{}' are wider than a wavelet's 32 bits", entry.name);
  for (const BoundTask& other : call.setup().tasks) {
    // WSE-3 may keep control tasks in a table of their own.
    const bool may_be_apart =
        call.is_wse3() && (kind == TaskKind::Control) != (other.kind == TaskKind::Control);
    if (other.id == id && !may_be_apart)
      call.e.fail("task id {} is already bound to '{}'", id, other.entry.name);
  }
  return call.setup().tasks.emplace_back(BoundTask{kind, id, std::move(entry)});
}

Value bind_task(BuiltinCall call, TaskKind kind, const Type* id_type) {
  add_task(call, kind, call.e.entry_of(call.known(0)), call.handle(1, id_type));
  return call.e.nothing();
}

// Until SDK 1.0 every task was bound to a colour.
Value bind_to_color(BuiltinCall call) {
  const Entry entry = call.e.entry_of(call.known(0));
  const int id = call.handle(1, call.e.types.color);
  add_task(call,
           id >= kMaxColors           ? TaskKind::Control
           : entry.parameters.empty() ? TaskKind::Local
                                      : TaskKind::Data,
           entry, id);
  return call.e.nothing();
}

Value bind_rotating(BuiltinCall call) {
  if (!call.is_wse3()) call.e.fail("only WSE-3 has rotating tasks");
  Settings settings(call.e, call.known(3), call.node.text);
  BoundTask::Rotation rotation{call.e.entry_of(call.known(1))};
  rotation.limit = settings.integer("limit", 0, 0xffff, -1);
  if (rotation.limit < 0) call.e.fail("rotating tasks need a .limit");
  rotation.first_count = settings.integer("init", 0, rotation.limit);
  settings.finish();
  add_task(call, TaskKind::Data, call.e.entry_of(call.known(0)), call.handle(2, call.e.types.data_task_id))
      .rotation = rotation;
  return call.e.nothing();
}

template <ir::Op Op>
Value send_signal(BuiltinCall call) {
  Evaluator& e = call.e;
  const Value signal = signal_of(call, call[0]);
  if (e.is_comptime()) {
    call.setup().first_signals.push_back({Op, static_cast<int>(signal.bits), e.user_position()});
  } else {
    e.perform(Op, {signal});
  }
  return e.nothing();
}

// Whether it is an output queue, and its number.
std::pair<bool, Value> queue_argument(BuiltinCall call, std::size_t index) {
  const Value queue = call[index];
  const bool is_output = queue.type == call.e.types.output_queue;
  call.e.expect(queue, is_output || queue.type == call.e.types.input_queue || queue.type->is_integer(),
                "a queue");
  return {is_output, queue};
}

Value initialize_queue(BuiltinCall call) {
  Evaluator& e = call.e;
  const auto [is_output, queue] = queue_argument(call, 0);
  const int number =
      static_cast<int>(e.integer_of(queue.retyped(e.types.u16), 0, last_queue(call, is_output), "a queue"));
  const Value given = call.struct_at(1);
  PeSetup::QueueSetup setup{.at = e.user_position()};
  if (given.type == e.types.color) {
    setup.color = routable_color(e, given);
  } else {
    Settings settings(e, given, "a queue");
    if (const Value* color = settings.take("color")) setup.color = routable_color(e, *color);
    setup.priority = settings.priority();
    setup.control_table = settings.integer("ctrl_table_id", 0, 7);
    if (settings.flag("dense_mode")) e.refuse("a queue's dense_mode");
    settings.finish();
  }
  auto& queues = is_output ? call.setup().output_queues : call.setup().input_queues;
  if (const auto [entry, is_new] = queues.emplace(number, setup);
      !is_new && entry->second.color != setup.color)
    e.fail("{} queue {} is already initialised", is_output ? "output" : "input", number);
  return e.nothing();
}

template <class Key>
Value set_handler(BuiltinCall call, std::map<Key, Entry>& handlers, Key key) {
  Entry entry = call.e.entry_of(call.known(0));
  if (!entry.parameters.empty()) call.e.fail("the handler '{}' cannot have parameters", entry.name);
  if (!handlers.emplace(key, std::move(entry)).second) call.e.fail("this already has a handler");
  return call.e.nothing();
}

Value set_control_table(BuiltinCall call) {
  Settings settings(call.e, call.struct_at(0), call.node.text);
  settings.integer("instructions", 2, 8);  // This only sizes the table.
  call.setup().control_table_stride = settings.integer("stride", 1, 7, 1);
  settings.finish();
  call.setup().has_control_table = true;
  return call.e.nothing();
}

Value word_argument(BuiltinCall call, std::size_t index) {
  return call.e.cast(call.e.untyped(call[index]), call.e.types.u16);
}

Value get_config(BuiltinCall call) {
  Evaluator& e = call.e;
  const Value address = word_argument(call, 0);
  if (!e.is_comptime()) return e.emit(ir::Op::GetConfig, e.types.u16, {address});
  const auto found = call.setup().config_registers.find(static_cast<int>(e.pinned(address).bits));
  if (found == call.setup().config_registers.end())
    e.fail("nothing has been written to this configuration register");
  return {e.types.u16, found->second};
}

Value set_config(BuiltinCall call) {
  Evaluator& e = call.e;
  const Value address = word_argument(call, 0);
  const Value value = word_argument(call, 1);
  if (e.is_comptime()) {
    if (const Wide task = e.pinned(address).bits - kFirstTaskPriority;
        task < 0 || task >= signal::kFirstNamedTask)
      e.refuse(fmt::format("setting the configuration register {:#x} at compile time",
                           static_cast<int>(address.bits)));
    call.setup().config_registers[static_cast<int>(e.pinned(address).bits)] =
        static_cast<std::uint16_t>(e.pinned(value).bits);
  } else {
    e.emit(ir::Op::SetConfig, e.types.void_type, {address, value});
  }
  return e.nothing();
}

}  // namespace

// A channel and its data task are one id: that of the colour on WSE-2, and that of the input queue on WSE-3.
Value signal_of(BuiltinCall call, const Value& target) {
  Evaluator& e = call.e;
  const Types& types = e.types;
  const Type* type = target.type;
  if (type->kind == Type::Kind::Function) {
    std::vector<Entry>& named = call.setup().named_tasks;
    const Entry entry = e.entry_of(target);
    const auto index = std::ranges::find(named, entry.function, &Entry::function) - named.begin();
    if (index == std::ssize(named)) named.push_back(entry);
    if (signal::kFirstNamedTask + index >= signal::kCount) e.fail("more tasks are named than a PE has");
    return {types.u16, signal::kFirstNamedTask + index};
  }
  const bool is_id = type == types.local_task_id || type == types.data_task_id ||
                     type == types.control_task_id ||
                     type == (call.is_wse3() ? types.input_queue : types.color);
  if (is_id) return target.retyped(types.u16);
  e.expect(target, type == types.ut_id || type == types.color || type == types.input_queue,
           "a task, a task id or a channel");
  const int first = type == types.ut_id   ? signal::kFirstMicrothread
                    : type == types.color ? signal::kFirstColor
                                          : signal::kFirstInputQueue;
  return e.binary(Operator::Add, target.retyped(types.u16), e.integer(first));
}

std::vector<Builtin> task_builtins() {
  using enum Builtin::Where;
  using C = BuiltinCall;
  constexpr int kLastId = signal::kTaskIds - 1;
  return {
      {"@get_color", 1, 1, [](C c) { return make_handle(c, c.e.types.color, 0, kLastId); }},
      {"@get_input_queue", 1, 1,
       [](C c) { return make_handle(c, c.e.types.input_queue, 0, last_queue(c, false)); }},
      {"@get_output_queue", 1, 1,
       [](C c) { return make_handle(c, c.e.types.output_queue, 0, last_queue(c, true)); }},
      {"@get_local_task_id", 1, 1,
       [](C c) { return make_handle(c, c.e.types.local_task_id, c.is_wse3() ? 8 : 0, 30); }},
      {"@get_control_task_id", 1, 1,
       [](C c) { return make_handle(c, c.e.types.control_task_id, 0, kLastId); }},
      {"@get_ut_id", 1, 1,
       [](C c) { return make_handle(c, c.e.types.ut_id, 0, c.e.workspace.machine.pe.microthreads - 1); }},
      {"@get_data_task_id", 1, 1, data_task_id},
      {"@bind_local_task", 2, 2, [](C c) { return bind_task(c, TaskKind::Local, c.e.types.local_task_id); },
       ComptimeBlock},
      {"@bind_data_task", 2, 2, [](C c) { return bind_task(c, TaskKind::Data, c.e.types.data_task_id); },
       ComptimeBlock},
      {"@bind_control_task", 2, 2,
       [](C c) { return bind_task(c, TaskKind::Control, c.e.types.control_task_id); }, ComptimeBlock},
      {"@bind_task", 2, 2, bind_to_color, ComptimeBlock},
      {"@bind_rotating_tasks", 4, 4, bind_rotating, ComptimeBlock},
      {"@activate", 1, 1, send_signal<ir::Op::Activate>, ComptimeBlockOrRunTime},
      {"@block", 1, 1, send_signal<ir::Op::Block>, ComptimeBlockOrRunTime},
      {"@unblock", 1, 1, send_signal<ir::Op::Unblock>, ComptimeBlockOrRunTime},
      {"@initialize_queue", 1, 2, initialize_queue, ComptimeBlock},
      {"@set_control_task_table", 0, 1, set_control_table, ComptimeBlock},
      {"@set_teardown_handler", 2, 2,
       [](C c) { return set_handler(c, c.setup().teardown_handlers, routable_color(c.e, c.known(1))); },
       ComptimeBlock},
      {"@set_empty_queue_handler", 2, 2,
       [](C c) {
         const auto [is_output, queue] = queue_argument(c, 1);
         return set_handler(c, c.setup().flush_handlers,
                            std::pair(is_output, static_cast<int>(c.e.pinned(queue).bits)));
       },
       ComptimeBlock},
      {"@queue_flush", 1, 1,
       [](C c) {
         const auto [is_output, queue] = queue_argument(c, 0);
         return c.e.perform(ir::Op::FlushQueue, {queue}, is_output ? 1 : 0);
       },
       RunTime},
      {"@get_config", 1, 2, get_config, ComptimeBlockOrRunTime},
      {"@get_config_unchecked", 1, 1, get_config, ComptimeBlockOrRunTime},
      {"@set_config", 2, 3, set_config, ComptimeBlockOrRunTime},
      {"@set_config_unchecked", 2, 2, set_config, ComptimeBlockOrRunTime},
      {"@random16", 0, 0, [](C c) { return c.e.emit(ir::Op::Random, c.e.types.u16); }, RunTime},
      {"@set_active_prng", 1, 1, [](C c) { return c.e.perform(ir::Op::ChooseRandom, {word_argument(c, 0)}); },
       RunTime},
  };
}

}  // namespace wsesim::csl
