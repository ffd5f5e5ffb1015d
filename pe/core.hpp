// The software side of one PE during a run: its tasks, memory and debt. It knows nothing of queues or of who
// gets the datapath. An engine asks next() what the main thread wants, and reports finished transfers.
#pragma once

#include <memory>

#include "fabric/fabric.hpp"
#include "pe/core_group.hpp"
#include "pe/pe.hpp"
#include "pe/sram.hpp"

namespace wsesim {

// What the main thread asks of the engine.
struct Request {
  enum class Kind : std::uint8_t {
    Pay,      // Serve the main thread for `cycles` cycles, then ask again.
    Start,    // Start `transfer`. Ask again at once if it is asynchronous, or else when it completes.
    Reroute,  // Apply `reroute`, and ask again at once.
    Idle,     // Ask again when a transfer completes, or a colour in `listens_to` has a ready wavelet.
  };
  Kind kind = Kind::Idle;
  std::int64_t cycles = 0;
  const Transfer* transfer = nullptr;  // Valid until complete() is called for its thread.
  Reroute reroute;
  ColorSet listens_to = 0;
};

// Tasks see it as a Pe, so it must not be moved once it has run. What every task needs is in its
// first two cache lines.
class alignas(64) Core : private Pe {
 public:
  Core(CoreGroup& group, const PeImage& image, Coord at);

  // Runs tasks at the start of cycle `now`, when the main thread is free. `ready` holds the colours that have
  // a ready wavelet in their input queue; only those in triggers() matter.
  Request next(Cycle now, ColorSet ready);
  // After Pay: if nothing can come between the debt and a blocking operation that follows it, starts that as
  // of `paid`, and returns it. The engine then asks again when it completes. This only saves a call.
  const Transfer* start_once_paid(Cycle paid);
  // The transfer on `thread` finished in the cycle before `now`, and its values have been computed.
  void complete(int thread, Cycle now);
  // Activates and unblocks tasks, as the end of an asynchronous operation does.
  void signal(const Async& async);
  // The first of some consecutive elements, or null if the simulation keeps no values of their type.
  std::byte* memory_for_host(const Operand& elements, bool writes);

  Coord at() const { return sram_.at(); }
  const PeImage& image() const { return sram_.image(); }
  ColorSet triggers() const { return triggers_; }
  // The live transfer on a thread, or null.
  const Transfer* transfer(int thread) const { return thread < threads_ ? live_[thread].transfer : nullptr; }
  bool has_live_transfers() const { return live_threads_ != 0; }
  // Whether a task has begun or been activated, and has yet to end.
  bool is_unfinished(TaskId task) const;
  bool is_blocked(TaskId task) const;

  // Null unless the run keeps a timeline of this PE.
  PeTimeline* timeline() const { return group_.timeline == nullptr ? nullptr : group_.timeline->of(at()); }

  // A wafer's PEs are far too many for the host's cache. An engine that is about to run many of them can
  // fetch them side by side: the cores themselves, then each one's tables, then what those point to.
  void prefetch_live() const { prefetch(live_.get(), threads_); }
  void prefetch_tables() const {
    prefetch_live();
    prefetch(staged_);
    if (resumes_next_) prefetch(tasks_.get(), task_count_);
  }
  void prefetch_task() const {
    if (!resumes_next_) return;
    sram_.prefetch_table();
    for (int id = 0; id < task_count_; ++id) tasks_[id].task.prefetch_frame();
  }

  Sram& sram() { return sram_; }
  Cycle finish() const { return finish_; }
  // Debts paid and steps taken; an engine adds the changes of microthread.
  std::int64_t served_cycles() const { return served_cycles_; }
  std::int64_t arithmetic_cycles() const { return std::min(served_cycles_, arithmetic_ / kDebtPerCycle); }
  std::int64_t bank_conflict_cycles() const { return bank_conflict_cycles_; }
  // Ends the last phase. Called once, after the run.
  void close();

 private:
  friend class Pe;
  friend class Issue;

  static constexpr std::uint16_t kRegisterArray = 0xffff;  // Stands for register_ in an operand.

  // What the running task waits for. It happens once the debt is paid.
  struct Effect {
    enum class Kind : std::uint8_t {
      None,
      Start,
      Reroute,
      Activate,
      Block,
      Unblock,
      Join,
      Timer,
      Phase,
      End
    };
    Kind kind = Kind::None;
    std::uint8_t id = 0;  // A task, a phase or a colour.
  };

  struct TaskState {
    Task task;  // Set from its start to its end.
    std::array<Pending, 2> joined{};
    bool activated = false;
    bool blocked = false;
    Priority priority = Priority::Low;
    ColorSet trigger = 0;
  };

  // A live transfer, with enough of it to rule out most conflicts without looking at the rest.
  struct Live {
    Transfer* transfer = nullptr;
    std::uint32_t serial = 0;
    std::uint16_t arrays_read = 0;  // One bit for each array, modulo 16.
    std::uint16_t arrays_written = 0;
  };

  // Scheduling.
  Request advance(ColorSet ready);
  void take_effect(Effect effect);
  bool choose_task(ColorSet ready);
  ColorSet listens_to() const;
  bool is_live(Pending pending) const;
  TaskState& state_of(TaskId task) const;
  void await(Effect effect);
  void enter_phase(int phase, Cycle when);

  // Operations.
  bool issue(Opcode opcode, In to, In a, In b, float factor, Descriptors descriptors);
  Transfer& stage(Operation&& operation, std::int64_t element_cycles);
  const Transfer* start_staged(Cycle now);
  Live& live_entry(int thread);
  int free_microthread(const Transfer& transfer) const;
  [[noreturn]] void refuse_queue(Color color, bool is_input) const;
  void check_not_owned(const Operation& operation) const;
  void check_not_owned(Buffer buffer, int index, bool writes) const;
  void check_not_owned(const Operand& operand, bool writes) const;

  CoreGroup& group_;
  Sram sram_;
  std::unique_ptr<Live[]> live_;  // By thread.
  std::unique_ptr<TaskState[]> tasks_;
  Transfer* staged_ = nullptr;
  const Routing* rerouting_ = nullptr;
  Debt debt_ = 0;
  Debt arithmetic_ = 0;
  std::int64_t served_cycles_ = 0;
  Cycle finish_;
  ColorSet triggers_ = 0;
  ColorSet free_inputs_;  // Bound to a queue that no live operation uses.
  ColorSet free_outputs_;
  std::uint32_t last_serial_ = 0;
  std::uint32_t register_ = 0;      // Where a single received word lands.
  std::uint16_t live_threads_ = 0;  // One bit for each.
  std::int16_t phase_ = -1;
  Effect effect_;
  TaskId running_ = kNoTask;
  std::uint8_t threads_ = 0;  // In live_.
  std::uint8_t task_count_;
  bool resumes_next_ = true;  // Unless next() will only start a blocking operation.

  std::int64_t bank_conflict_cycles_ = 0;
};
static_assert(sizeof(Core) <= 192);

}  // namespace wsesim
