// The report of a deadlock. From a stuck operation it follows the colour's present route, upstream through
// empty buffers or downstream through full ones, to the PE that would have to act. It then asks what that PE
// waits for, and so on until the waits close a circle or reach a PE that will never act.
#include <algorithm>
#include <map>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/diagnosis.hpp"

namespace wsesim {
namespace {

struct Waiter {
  Coord at;
  const Transfer* transfer = nullptr;
};

// Where a route led: to a PE that has to send or receive, or to a dead end, which the remark then explains.
struct Obstacle {
  std::optional<Coord> pe;
  bool must_send = false;
  std::string remark;
};

std::string names_of(Directions ports) {
  std::vector<std::string> names;
  for (const Direction port : kPortDirections) {
    if (ports.has(port)) names.emplace_back(name_of(port));
  }
  return names.empty() ? "no output" : "the " + join(names, " and ");
}

class RouteFollower {
 public:
  RouteFollower(const Program& program, const Standstill& state, Color color)
      : program_(program), state_(state), color_(color) {}

  bool output_queue_is_full(Coord at) const {
    const int queue = program_.image(at).outputs.queue(color_);
    return state_.in_output_queue(at, color_) >= program_.machine().pe.output_queue_wavelets[queue];
  }

  // From a PE that cannot send, or else cannot receive.
  Obstacle follow(Coord pe, bool is_sending) {
    at_ = pe;
    port_ = Ramp;
    downstream_ = is_sending;
    for (std::size_t steps = 0; steps <= program_.mesh().size() * 2 * kPorts; ++steps) {
      if (const std::optional<Obstacle> found = step()) return *found;
    }
    return {.remark = "its present routes go round in a loop"};
  }

 private:
  // Downstream, `port_` is the input that is full. Upstream, it is the output that gets nothing.
  std::optional<Obstacle> step() {
    if (!program_.mesh().contains(at_)) return Obstacle{.remark = "its route comes from outside the mesh"};
    if (program_.fabric().routing(at_, color_) == nullptr) {
      return Obstacle{.remark = fmt::format("PE {} has no route for it", at_)};
    }
    const Route route = state_.route(at_, color_);
    if (!downstream_ && !route.outputs.has(port_)) {
      return Obstacle{.remark = fmt::format("the router of PE {} sends it to {}, not the {}", at_,
                                            names_of(route.outputs), name_of(port_))};
    }
    if (downstream_ && route.input != port_ && remark_.empty()) {
      remark_ = fmt::format("the router of PE {} takes it from the {}, not the {}", at_, name_of(route.input),
                            name_of(port_));
    }
    const bool has_head = state_.in_router(at_, color_, route.input) > 0;
    if (has_head && !downstream_ && remark_.empty())
      remark_ = fmt::format("its multicast is held up at PE {}", at_);
    downstream_ = has_head;
    const Direction onward = downstream_ ? full_output(route) : route.input;
    if (onward == Ramp) return Obstacle{at_, !downstream_, remark_};
    at_ = neighbor(at_, onward);
    port_ = opposite(onward);
    return std::nullopt;
  }

  // A head that cannot leave has an output with no room behind it. If that is not a link, it is the ramp.
  Direction full_output(Route route) const {
    const FabricDescription& fabric = program_.machine().fabric;
    const int capacity = fabric.buffer_wavelets + fabric.hop_cycles - 1;
    for (const Direction link : kLinkDirections) {
      if (route.outputs.has(link) &&
          state_.in_router(neighbor(at_, link), color_, opposite(link)) >= capacity) {
        return link;
      }
    }
    return Ramp;
  }

  const Program& program_;
  const Standstill& state_;
  Color color_;
  Coord at_;
  Direction port_ = Ramp;
  bool downstream_ = false;
  std::string remark_;
};

const Transfer* find_live(const Core& core, const auto& wanted) {
  for (int thread = 0; thread <= kMaxMicrothreads; ++thread) {
    const Transfer* live = core.transfer(thread);
    if (live != nullptr && wanted(*live)) return live;
  }
  return nullptr;
}

// The main thread's if there is one, since that holds up every task.
const Transfer* first_live(const Core& core) {
  return find_live(core, [](const Transfer&) { return true; });
}

// A blocked task that has work to do, or that one of `arrived` would start.
const TaskImage* blocked_task(const Core& core, ColorSet arrived = 0) {
  for (std::size_t index = 0; index < core.image().tasks.size(); ++index) {
    const TaskImage& task = core.image().tasks[index];
    const auto id = static_cast<TaskId>(index);
    if (core.is_blocked(id) && (core.is_unfinished(id) || (task.trigger & arrived) != 0)) return &task;
  }
  return nullptr;
}

// One line of the report, and the operation that it leads to, if any.
struct Wait {
  std::string text;
  Waiter next;
};

Wait explain(const Program& program, const Standstill& state, Waiter waiter) {
  const Transfer& stuck = *waiter.transfer;
  const bool is_sending =
      stuck.output &&
      (!stuck.input || RouteFollower(program, state, *stuck.output).output_queue_is_full(waiter.at));
  const Color color = is_sending ? *stuck.output : *stuck.input;
  const Obstacle obstacle = RouteFollower(program, state, color).follow(waiter.at, is_sending);

  std::string text =
      fmt::format("task '{}' on PE {} waits on colour {} to {} ({} of {} wavelet{}, begun in cycle {}): ",
                  program.image(waiter.at).tasks[static_cast<int>(stuck.task)].name, waiter.at,
                  index_of(color), is_sending ? "send" : "receive", name_of(stuck.operation.opcode),
                  with_commas(stuck.wavelets), stuck.wavelets == 1 ? "" : "s", stuck.start);
  text += obstacle.remark;
  if (!obstacle.pe) return {text};
  text += fmt::format("{}PE {} has to {}", obstacle.remark.empty() ? "" : ", and ", *obstacle.pe,
                      obstacle.must_send ? "send" : "receive");

  const Core& other = state.core(*obstacle.pe);
  const Transfer* next = find_live(
      other, [&](const Transfer& live) { return (obstacle.must_send ? live.output : live.input) == color; });
  if (next == nullptr) next = first_live(other);
  if (next != nullptr) return {text, {*obstacle.pe, next}};
  if (const TaskImage* blocked = blocked_task(other, obstacle.must_send ? 0 : bit_of(color))) {
    return {text + fmt::format(", but its task '{}' is blocked", blocked->name)};
  }
  return {text + (other.image().tasks.empty()
                      ? ", but it has no task"
                      : fmt::format(", but it has had nothing to run since cycle {}", other.finish()))};
}

// Both ends of a long chain say the most.
std::string shortened(std::vector<std::string> lines) {
  constexpr int kKeptAtEachEnd = 5;
  if (const std::int64_t hidden = std::ssize(lines) - 2 * kKeptAtEachEnd; hidden > 1) {
    lines.erase(lines.begin() + kKeptAtEachEnd + 1, lines.end() - kKeptAtEachEnd);
    lines[kKeptAtEachEnd] = fmt::format("... {} more waits ...", with_commas(hidden));
  }
  return "\n  " + join(lines, "\n  ");
}

std::string follow_waits(const Program& program, const Standstill& state, Waiter waiter) {
  std::vector<std::string> lines;
  std::map<const Transfer*, std::ptrdiff_t> line_of;
  while (waiter.transfer != nullptr) {
    if (const auto [seen, is_new] = line_of.try_emplace(waiter.transfer, std::ssize(lines)); !is_new) {
      return "The waits form a circle:" + shortened({lines.begin() + seen->second, lines.end()});
    }
    const Wait wait = explain(program, state, waiter);
    lines.push_back(wait.text);
    waiter = wait.next;
  }
  return "The waits lead to a dead end:" + shortened(lines);
}

std::string explain_pe(const Program& program, const Standstill& state, const Core& core) {
  if (core.has_live_transfers()) return follow_waits(program, state, {core.at(), first_live(core)});
  if (const TaskImage* blocked = blocked_task(core)) {
    return fmt::format("Nothing is left to unblock a task:\n  task '{}' on PE {} is blocked", blocked->name,
                       core.at());
  }
  return fmt::format("PE {} has had nothing to run since cycle {}", core.at(), core.finish());
}

}  // namespace

std::string describe_waits(const Program& program, const Standstill& state, std::optional<Coord> from) {
  const Core* first_waiting = nullptr;
  const Core* first_blocked = nullptr;
  std::int64_t stuck_pes = 0;
  Cycle last_event{};
  for (std::size_t pe = 0; pe < program.mesh().size(); ++pe) {
    const Core& core = state.core(program.mesh().coord(pe));
    if (core.image().tasks.empty()) continue;
    last_event = std::max(last_event, core.finish());
    if (core.has_live_transfers()) {
      ++stuck_pes;
      if (first_waiting == nullptr) first_waiting = &core;
      for (int thread = 0; thread <= kMaxMicrothreads; ++thread) {
        if (const Transfer* live = core.transfer(thread)) last_event = std::max(last_event, live->start);
      }
    } else if (blocked_task(core) != nullptr) {
      ++stuck_pes;
      if (first_blocked == nullptr) first_blocked = &core;
    }
  }
  if (stuck_pes == 0) return "";
  const Core& first = from ? state.core(*from) : first_waiting != nullptr ? *first_waiting : *first_blocked;
  return fmt::format("deadlock: {} PE{} stuck, and no operation has begun or ended since cycle {}. {}",
                     with_commas(stuck_pes), stuck_pes == 1 ? " is" : "s are", last_event,
                     explain_pe(program, state, first));
}

}  // namespace wsesim
