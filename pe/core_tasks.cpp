// Core's scheduler: which task runs, and when its debt is paid.
#include "pe/core.hpp"
#include "sim/core/error.hpp"

namespace wsesim {

Core::Core(const RunContext& context, const PeImage& image, Coord at)
    : context_(context),
      image_(image),
      at_(at),
      sram_(image, at, context.numerics),
      tasks_(image.tasks.size()),
      finish_(image.start) {
  for (std::size_t id = 0; id < tasks_.size(); ++id) {
    tasks_[id].activated = image.tasks[id].starts_active;
    tasks_[id].blocked = image.tasks[id].starts_blocked;
    tasks_[id].priority = image.tasks[id].priority;
    triggers_ |= tasks_[id].trigger = image.tasks[id].trigger;
  }
}

Request Core::next(Cycle now, ColorSet ready) {
  now_ = now;
  try {
    return advance(ready);
  } catch (const Error& error) {
    const char* task = running_ == kNoTask ? "" : image_.tasks[static_cast<int>(running_)].name;
    throw Error(error.code(), fmt::format("cycle {}, PE {}, task '{}': {}", now, at_, task, error.what()));
  }
}

Request Core::advance(ColorSet ready) {
  // Tasks that cost nothing could activate each other for ever within one cycle.
  constexpr int kMostEffectsInACycle = 10'000'000;
  for (int effects = 0; effects < kMostEffectsInACycle; ++effects) {
    if (effect_.kind == Effect::Kind::None) {
      if (running_ == kNoTask && !choose_task(ready)) return {.listens_to = listens_to()};
      if (!state_of(running_).task.resume()) await({Effect::Kind::End});
    }
    if (const std::int64_t cycles = debt_ / kDebtPerCycle; cycles > 0) {
      debt_ -= cycles * kDebtPerCycle;
      served_cycles_ += cycles;
      return {.kind = Request::Kind::Pay, .cycles = cycles};
    }
    if (const std::optional<Request> request = take_effect()) return *request;
  }
  throw ProgramError("tasks run on without time passing");
}

void Core::await(const Effect& effect) {
  if (effect_.kind != Effect::Kind::None) throw ProgramError("an earlier call on the PE lacks its co_await");
  effect_ = effect;
}

std::optional<Request> Core::take_effect() {
  using enum Effect::Kind;
  switch (std::exchange(effect_.kind, None)) {
    case Start:
      if (const Transfer* started = start_staged())
        return Request{.kind = Request::Kind::Start, .transfer = started};
      break;
    case Reroute: return Request{.kind = Request::Kind::Reroute, .reroute = effect_.reroute};
    case Activate: signal({.activate = TaskId{effect_.id}}); break;
    case Unblock: signal({.unblock = TaskId{effect_.id}}); break;
    case Block: state_of(TaskId{effect_.id}).blocked = true; break;
    case Phase:
      if (effect_.id >= context_.phase_cycles.size()) throw ProgramError("no such phase is defined");
      enter_phase(effect_.id, now_);
      break;
    case End:
      state_of(running_).task = {};
      finish_ = now_;
      [[fallthrough]];
    case Join:
      running_ = kNoTask;
      if (PeTimeline* record = timeline()) record->end_task(now_);
      break;
    case Timer:
    case None: break;
  }
  return std::nullopt;
}

bool Core::choose_task(ColorSet ready) {
  const ColorSet arrived = ready == 0 ? 0 : ready & listens_to();
  int chosen = -1;
  for (int id = 0; id < std::ssize(tasks_); ++id) {
    const TaskState& state = tasks_[id];
    const bool can_run = state.task ? !is_live(state.joined[0]) && !is_live(state.joined[1])
                                    : state.activated || (arrived & state.trigger) != 0;
    if (!can_run || state.blocked) continue;
    if (chosen < 0 || state.priority > tasks_[chosen].priority) chosen = id;
  }
  if (chosen < 0) return false;

  running_ = static_cast<TaskId>(chosen);
  if (PeTimeline* record = timeline()) record->begin_task(now_, running_);
  debt_ += debt_of(context_.machine.costs.task_switch_cycles);
  if (TaskState& state = tasks_[chosen]; !state.task) {
    state.activated = false;
    state.task = image_.tasks[chosen].factory(pe_);
  }
  return true;
}

ColorSet Core::listens_to() const {
  if (triggers_ == 0) return 0;
  ColorSet colors = 0;
  for (std::size_t id = 0; id < tasks_.size(); ++id) {
    if (!tasks_[id].blocked && !tasks_[id].task) colors |= tasks_[id].trigger;
  }
  return colors & ~live_inputs_;
}

bool Core::is_live(Pending pending) const {
  return std::ranges::any_of(
      live_, [&](const Live& live) { return live.transfer && live.serial == pending.serial; });
}

Core::TaskState& Core::state_of(TaskId task) {
  const auto id = static_cast<std::size_t>(task);
  if (id >= tasks_.size()) throw ProgramError("a task handle is not one of this PE's");
  return tasks_[id];
}

bool Core::is_unfinished(TaskId task) const {
  const TaskState& state = tasks_.at(static_cast<std::size_t>(task));
  return state.task || state.activated;
}

bool Core::is_blocked(TaskId task) const { return tasks_.at(static_cast<std::size_t>(task)).blocked; }

void Core::signal(const Async& async) {
  if (async.activate != kNoTask) state_of(async.activate).activated = true;
  if (async.unblock != kNoTask) state_of(async.unblock).blocked = false;
}

void Core::complete(int thread, Cycle now) {
  const std::unique_ptr<Transfer> transfer = std::exchange(live_[thread], {}).transfer;
  if (transfer->input) live_inputs_ &= ~bit_of(*transfer->input);
  if (transfer->output) live_outputs_ &= ~bit_of(*transfer->output);
  --live_count_;
  finish_ = now;
  if (PeTimeline* record = timeline()) record->end_transfer(thread, now);
  if (transfer->async) signal(*transfer->async);
}

void Core::prefetch_tables() const {
  prefetch(live_.data(), live_.size());
  prefetch(tasks_.data(), tasks_.size());
  prefetch(staged_.get());
  prefetch(&image_);
  sram_.prefetch_table();
}

void Core::prefetch_work(int finished_thread) const {
  prefetch(transfer(finished_thread));
  for (const TaskState& state : tasks_) state.task.prefetch_frame();
}

void Core::enter_phase(int phase, Cycle when) {
  if (phase_ >= 0) context_.phase_cycles[phase_].fetch_add(when - phase_start_, std::memory_order_relaxed);
  phase_ = static_cast<std::int16_t>(phase);
  phase_start_ = when;
}

void Core::close() { enter_phase(-1, finish_); }

}  // namespace wsesim
