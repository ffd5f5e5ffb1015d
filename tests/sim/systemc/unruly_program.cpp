// Loads the PEs of an unruly program, and makes up what its host does.
#include "tests/sim/systemc/random_program.hpp"
#include "tests/sim/systemc/unruly_routes.hpp"
#include "tests/sim/systemc/unruly_tasks.hpp"

namespace wsesim::testing {
namespace {

constexpr int kColors = 6;
constexpr Color kSpare{kColors};
constexpr int kStages = 3;  // The first tasks of a PE. The host activates one before each advance.
constexpr std::array kCalledIds{5, 40};  // Of the control tasks that every PE has.

std::vector<std::uint32_t> random_words(Dice& dice, int count) {
  std::vector<std::uint32_t> words(count);
  for (std::uint32_t& word : words) word = dice.word();
  return words;
}

std::vector<std::uint32_t> control_words(Dice& dice) {
  std::vector<std::uint32_t> words = random_words(dice, 12);
  for (std::uint32_t& word : words) {
    const auto id =
        static_cast<std::uint32_t>(dice.chance(0.2) ? Control::kNoTaskId : dice.among(kCalledIds));
    word = (word & ~(0x3fU << 16)) | id << 16;
    if (dice.chance(0.5)) word = Control::single(Command::Nothing, false, static_cast<int>(id), word).word();
  }
  return words;
}

void route(Dice& dice, PeBuilder& pe, UnrulyPlan& plan, Color color, const Routing& routing) {
  pe.route(color, routing);
  plan.routed.push_back(color);
  const bool is_rewritable = dice.chance(0.25);
  if (is_rewritable) {
    pe.allow_reroute(color, {{{routing.positions[0].input, Ramp}}});
    if (dice.chance(0.3)) pe.allow_rewriting(color);
    plan.rewritable |= bit_of(color);
  }
  if ((routing.all_outputs().has(Ramp) || is_rewritable) && dice.chance(0.97)) {
    pe.bind_input(color, index_of(color));
    plan.inputs.push_back(color);
  }
  const Color sent = routing.swapped_inputs().has(Ramp) ? partner_of(color) : color;
  if (routing.all_inputs().has(Ramp) && std::ranges::count(plan.outputs, sent) == 0) {
    pe.bind_output(sent, index_of(sent));
    plan.outputs.push_back(sent);
  }
}

void add_fifos(Dice& dice, PeBuilder& pe, UnrulyPlan& plan) {
  using enum FifoAction;
  const auto action = [&] {
    return plan.is_reckless ? Fault : dice.one_of({StopOrWait, StopOrWait, Stop, Wait});
  };
  for (int fifos = dice.one_of({0, 0, 1, 2}); fifos > 0; --fifos) {
    plan.fifos.push_back(pe.define_fifo({kUnrulyAddress + 200 + 80 * fifos, 2 * dice.between(2, 40),
                                         dice.chance(0.5) ? plan.side_task : kNoTask,
                                         dice.chance(0.5) ? plan.side_task : kNoTask, action(), action()}));
  }
}

void load(Dice& dice, Program& program, Coord at, const std::map<Color, Routing>& routes, UnrulyPlan style) {
  PeBuilder pe = program.at(at);
  const auto plan = std::make_shared<UnrulyPlan>(std::move(style));
  const auto options = [&] { return TaskOptions{dice.one_of({Priority::Low, Priority::High})}; };
  for (int stage = 0; stage < kStages; ++stage)
    pe.define(
        "stage", [plan, seed = dice.word()](Pe& self) { return unruly_stage(self, *plan, seed); }, options());
  plan->side_task = pe.define("side", unruly_side_task, options());
  pe.define_teardown_task("teardown", [plan](Pe& self) { return unruly_teardown(self, *plan); }, options());
  if (dice.chance(0.2)) pe.start_at(Cycle{dice.between(1, 40)});

  pe.allocate_raw("memory", kUnrulyAddress, kUnrulyBytes, Contents::of(random_words(dice, kUnrulyBytes / 4)));
  plan->pending = pe.allocate<std::uint32_t>("pending", 8);
  const std::vector<std::uint32_t> controls = control_words(dice);
  plan->controls = pe.allocate<std::uint32_t>("controls", std::ssize(controls), Contents::of(controls));
  add_fifos(dice, pe, *plan);
  for (const auto& [color, routing] : routes) route(dice, pe, *plan, color, routing);
  if (plan->rebinds = dice.chance(0.25); plan->rebinds) {
    pe.allow_rebinding();
    pe.allow_rewriting(kSpare);
  }

  for (const Color color : plan->inputs) {
    if (dice.chance(0.6)) {
      pe.define_data_task(
          "data", color, [color](Pe& self) { return unruly_consumer(self, index_of(color)); }, options());
    } else if (dice.chance(0.7)) {
      pe.unblock_channel(color);
    }
  }
  int tag = kColors;
  for (const auto& [id, channels] :
       {std::pair{kCalledIds[0], 0x5U}, {kCalledIds[0], ~0U}, {kCalledIds[1], ~0U}})
    pe.define_control_task(
        "control", id, [tag = ++tag](Pe& self) { return unruly_consumer(self, tag); }, options(), channels);
}

void note_bytes(std::string& seen, std::span<const std::byte> bytes) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  seen += fmt::format(" {}:{:x}", bytes.size(), std::hash<std::string_view>()(text) & 0xffffff);
}

void give_work(Dice& dice, Simulation& simulation, Coord at, const std::map<Color, Routing>& routes,
               int stage) {
  if (dice.chance(0.9)) simulation.activate(at, static_cast<TaskId>(stage));
  const std::vector<std::uint32_t> words = random_words(dice, dice.between(0, 40));
  simulation.write(at, raw(Type::U32), kUnrulyAddress + 2 * dice.between(0, 100),
                   std::as_bytes(std::span(words)));
  for (const auto& [color, routing] : routes) {
    if (routing.all_inputs().has(HostPort)) simulation.stream_in(at, color, words);
    if (routing.all_outputs().has(HostPort)) simulation.stream_out(at, color, dice.between(0, 60));
  }
}

void look_at(Dice& dice, Simulation& simulation, Coord at, const std::map<Color, Routing>& routes,
             std::string& seen) {
  std::vector<std::byte> bytes(4 * dice.between(0, 30));
  simulation.read(at, raw(Type::U32), kUnrulyAddress + 2 * dice.between(0, 100), bytes);
  seen += fmt::format("PE {}", at);
  note_bytes(seen, bytes);
  note_bytes(seen, simulation.take_log(at));
  for (const auto& [color, routing] : routes) {
    if (!(routing.all_inputs() | routing.all_outputs()).has(HostPort)) continue;
    const StreamState stream = simulation.streamed(at, color);
    seen += fmt::format(" unsent {}", stream.unsent);
    note_bytes(seen, std::as_bytes(std::span(stream.received)));
  }
  seen += "\n" + (dice.chance(0.3) ? simulation.waits(at) + "\n" : "");
}

}  // namespace

RandomProgram random_unruly_program(std::uint64_t seed) {
  Dice dice(seed);
  Machine machine = random_machine(dice);
  machine.pe.microthreads = 8;
  machine.fabric.switch_changes_both = true;
  RandomProgram drawn{Program(machine), dice.chance(0.85)};
  drawn.program.set_checks(Checks::OnUse);

  const UnrulyRoutes routes = draw_unruly_routes(dice, machine.mesh, kColors);
  const UnrulyPlan style{.spare = kSpare,
                         .is_reckless = dice.chance(0.04),
                         .control_share = dice.one_of({0.0, 0.15, 0.4}),
                         .blocking_share = dice.one_of({0.0, 0.05, 0.3}),
                         .line = drawn.program.source_line("unruly.csl", 7)};
  for (const auto& [pe, colors] : routes) load(dice, drawn.program, machine.mesh.coord(pe), colors, style);

  drawn.host = [routes, mesh = machine.mesh, host_seed = dice.word()](Simulation& simulation,
                                                                      std::string& seen) {
    Dice own(host_seed);
    for (int stage = 0; stage < kStages; ++stage) {
      for (const auto& [pe, colors] : routes) give_work(own, simulation, mesh.coord(pe), colors, stage);
      note_pause(simulation, seen);
      for (const auto& [pe, colors] : routes) look_at(own, simulation, mesh.coord(pe), colors, seen);
    }
  };
  return drawn;
}

}  // namespace wsesim::testing
