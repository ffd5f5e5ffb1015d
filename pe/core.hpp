// The software side of one PE during a run: its tasks, memory and debt. It knows nothing of queues or of who
// gets the datapath. An engine asks next() what the main thread wants, and reports finished transfers.
#pragma once

#include <atomic>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "fabric/fabric.hpp"
#include "pe/pe.hpp"
#include "pe/sram.hpp"
#include "pe/timeline.hpp"
#include "pe/transfer.hpp"

namespace wsesim {

// Datapath time in thousandths of a cycle.
using Debt = std::int64_t;
constexpr Debt kDebtPerCycle = 1000;
inline Debt debt_of(double cycles) { return static_cast<Debt>(std::floor(cycles * kDebtPerCycle + 0.5)); }

// What all PEs of one run share.
struct RunContext {
  const Machine& machine;
  bool numerics = true;
  std::span<std::atomic<std::int64_t>> phase_cycles;  // Summed over the PEs.
  Timeline* timeline = nullptr;
};

// What a PE did, for the energy estimate and the share of peak.
struct Activity {
  std::int64_t float_operations = 0;
  std::int64_t scalar_instructions = 0;
  std::int64_t sram_bytes = 0;  // Read and written.
  friend bool operator==(const Activity&, const Activity&) = default;
};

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

class Core {
 public:
  Core(const RunContext& context, const PeImage& image, Coord at);
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  // Runs tasks at the start of cycle `now`, when the main thread is free. `ready` holds the colours that have
  // a ready wavelet in their input queue; only those in triggers() matter.
  Request next(Cycle now, ColorSet ready);
  // The transfer on `thread` finished in the cycle before `now`, and its values have been computed.
  void complete(int thread, Cycle now);

  Coord at() const { return at_; }
  const PeImage& image() const { return image_; }
  ColorSet triggers() const { return triggers_; }
  // The live transfer on a thread, or null.
  const Transfer* transfer(int thread) const {
    return thread < std::ssize(live_) ? live_[thread].transfer.get() : nullptr;
  }
  bool has_live_transfers() const { return live_count_ > 0; }
  // Whether a task has begun or been activated, and has yet to end.
  bool is_unfinished(TaskId task) const;
  bool is_blocked(TaskId task) const;

  // Null unless the run keeps a timeline of this PE.
  PeTimeline* timeline() const { return context_.timeline == nullptr ? nullptr : context_.timeline->of(at_); }

  // A wafer's PEs are far too many for the host's cache. An engine that is about to run many of them can
  // fetch them side by side: the cores themselves, then each one's tables, then what those point to.
  void prefetch_tables() const;
  void prefetch_work(int finished_thread) const;

  Sram& sram() { return sram_; }
  Cycle finish() const { return finish_; }
  // Debts paid and steps taken; an engine adds the changes of microthread.
  std::int64_t served_cycles() const { return served_cycles_; }
  std::int64_t arithmetic_cycles() const { return std::min(served_cycles_, arithmetic_ / kDebtPerCycle); }
  const Activity& activity() const { return activity_; }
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
    std::uint8_t id = 0;  // A task or a phase.
    Reroute reroute;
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
    std::unique_ptr<Transfer> transfer;
    std::uint32_t serial = 0;
    std::uint16_t arrays_read = 0;  // One bit for each array, modulo 16.
    std::uint16_t arrays_written = 0;
  };

  // Scheduling.
  Request advance(ColorSet ready);
  std::optional<Request> take_effect();
  bool choose_task(ColorSet ready);
  ColorSet listens_to() const;
  bool is_live(Pending pending) const;
  TaskState& state_of(TaskId task);
  void await(const Effect& effect);
  void signal(const Async& async);
  void enter_phase(int phase, Cycle when);

  // Operations.
  bool issue(Operation& operation, Descriptors descriptors);
  void stage(const Operation& operation, std::int64_t element_cycles);
  const Transfer* start_staged();
  int free_microthread(const Transfer& transfer) const;
  void check_queues(const Transfer& transfer) const;
  void check_not_owned(const Operand& operand, bool writes) const;

  const RunContext& context_;
  const PeImage& image_;
  Coord at_;
  Pe pe_{*this};
  Sram sram_;
  std::vector<Live> live_;  // By thread.
  std::unique_ptr<Transfer> staged_;
  std::vector<TaskState> tasks_;
  Effect effect_;
  TaskId running_ = kNoTask;
  std::uint8_t live_count_ = 0;
  std::int16_t phase_ = -1;
  ColorSet triggers_ = 0;
  ColorSet live_inputs_ = 0;
  ColorSet live_outputs_ = 0;
  std::uint32_t last_serial_ = 0;
  std::uint32_t register_ = 0;  // Where a single received word lands.
  Debt debt_ = 0;
  Debt arithmetic_ = 0;
  std::int64_t served_cycles_ = 0;
  Cycle now_{};
  Cycle finish_;
  Cycle phase_start_{};
  Activity activity_;
};

}  // namespace wsesim
