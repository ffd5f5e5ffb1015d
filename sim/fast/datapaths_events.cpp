// The datapaths' scalar code: running tasks, and starting and completing their operations.
#include <algorithm>

#include "sim/diagnosis.hpp"
#include "sim/fast/datapaths.hpp"

namespace wsesim::fast {
namespace {

void add_use(std::vector<QueueUse>& uses, Channel* channel, int lane) {
  auto use = std::ranges::find(uses, channel, &QueueUse::channel);
  if (use == uses.end()) use = uses.insert(use, {.channel = channel});
  use->lanes.set(lane);
  ++use->users;
}

void remove_use(std::vector<QueueUse>& uses, const Channel* channel, int lane) {
  const auto use = std::ranges::find(uses, channel, &QueueUse::channel);
  use->lanes.clear(lane);
  if (--use->users == 0) uses.erase(use);
}

bool is_urgent(const Transfer& transfer) {
  return transfer.async && transfer.async->priority != Priority::Low;
}

}  // namespace

Datapaths::Datapaths(const Program& program, const ResultBuilder& result, TileArea area, Routers& routers)
    : threads_(1),
      change_costs_a_cycle_(program.machine().pe.microthread_change_cycles > 0),
      first_start_(result.first_start()),
      counted_until_(first_start_),
      cores_(kLanes),
      forward_stages_(program.machine().pe.forward_cycles - 1),
      routers_(routers) {
  area.for_each_pe([&](int lane, Coord at) {
    const PeImage& image = program.image(at);
    cores_[lane].emplace(result.context(), image, at);
    if (core(lane).timeline() != nullptr) keeps_timeline_ = true;
    if (image.tasks.empty()) {
      idle_.set(lane);
    } else {
      alarms_.push({image.start, lane});
    }
  });
}

void Datapaths::abandon_messages() {
  for (Thread& thread : threads_) {
    for (Thread::Reception& reception : thread.receptions) {
      if (reception.forwarded) reception.forwarded->abandon();
    }
  }
}

Plane Datapaths::any_live() const {
  Plane live;
  for (const Thread& thread : threads_) live |= thread.live;
  return live;
}

PeCounters Datapaths::counters(int lane) const {
  return {.busy_cycles = changes_.total(lane),
          .input_wait_cycles = input_waits_.total(lane),
          .output_wait_cycles = output_waits_.total(lane),
          .link_wavelets = routers_.link_wavelets(lane)};
}

// The waits of the last cycle that was stepped have lasted until now.
void Datapaths::record_stalls(Cycle now) {
  const Cycle since{count_of(counted_until_) - 1};
  (waits_for_input_ | waits_for_output_).for_each_lane([&](int lane) {
    const auto kind = waits_for_input_.has(lane) ? Span::Kind::InputWait : Span::Kind::OutputWait;
    if (PeTimeline* record = core(lane).timeline()) record->stall(kind, since, now - since);
  });
}

void Datapaths::prefetch_software(const Plane& lanes, int finished_thread) {
  lanes.for_each_lane([&](int lane) { prefetch(&cores_[lane]); });
  lanes.for_each_lane([&](int lane) { core(lane).prefetch_tables(); });
  lanes.for_each_lane([&](int lane) { core(lane).prefetch_work(finished_thread); });
}

void Datapaths::prefetch_inputs(const Thread& thread) {
  for (const QueueUse& use : thread.inputs) {
    const Plane lanes = thread.finished & use.lanes;
    const auto for_each_inbox = [&](auto visit) {
      lanes.for_each_lane([&](int lane) {
        if (const RunLists::List& inbox = use.channel->lanes[lane].inbox; !inbox.empty())
          visit(routers_.runs()[inbox.first]);
      });
    };
    lanes.for_each_lane([&](int lane) {
      prefetch(&use.channel->lanes[lane]);
      prefetch(&thread.receptions[lane]);
    });
    for_each_inbox([](const Run& run) { prefetch(&run); });
    for_each_inbox([](const Run& run) { prefetch(run.message.get()); });
  }
}

void Datapaths::run_software(Cycle now, Plane due) {
  for (int id = 0; any_finished_ && id < std::ssize(threads_); ++id) {
    Thread& thread = threads_[id];
    if (!std::exchange(thread.has_finished, false)) continue;
    due |= id == kMainThread ? thread.finished : thread.finished & idle_;
    for (Plane* plane : {&thread.live, &thread.receives, &thread.sends, &thread.high, &thread.medium}) {
      *plane &= ~thread.finished;
    }
    prefetch_software(thread.finished, id);
    prefetch_inputs(thread);
    thread.finished.for_each_lane([&](int lane) { complete(id, lane, now); });
  }
  any_finished_ = false;
  for (; next_alarm() == now; alarms_.pop()) due.set(alarms_.top().lane);
  paying_ &= ~due;
  idle_ &= ~due;
  for (QueueUse& use : listening_) use.lanes &= ~due;
  prefetch_software(due, kMainThread);
  due.for_each_lane([&](int lane) { run_tasks(lane, now); });
}

void Datapaths::run_tasks(int lane, Cycle now) {
  Core& software = core(lane);
  const ColorSet ready = software.triggers() == 0 ? 0 : ready_triggers(lane);
  while (true) {
    const Request request = software.next(now, ready);
    switch (request.kind) {
      case Request::Kind::Pay: return pay(lane, request.cycles, now);
      case Request::Kind::Idle: return listen(lane, request.listens_to);
      case Request::Kind::Reroute: routers_.reroute(lane, request.reroute, now); break;
      case Request::Kind::Start:
        start(lane, *request.transfer);
        if (!request.transfer->async) return;
    }
  }
}

ColorSet Datapaths::ready_triggers(int lane) {
  ColorSet ready = 0;
  for (const Channel& channel : routers_.channels()) {
    if (channel.input_queue.ready().has(lane)) ready |= bit_of(channel.color);
  }
  return ready;
}

void Datapaths::listen(int lane, ColorSet colors) {
  idle_.set(lane);
  for (; colors != 0; colors &= colors - 1) {
    if (Channel* channel = routers_.channel(color_number(std::countr_zero(colors))))
      add_use(listening_, channel, lane);
  }
}

void Datapaths::pay(int lane, std::int64_t cycles, Cycle now) {
  const auto outranks = [lane](const Thread& thread) {
    return thread.high.has(lane) || thread.medium.has(lane);
  };
  if (urgent_operations_ > 0 && std::ranges::any_of(threads_, outranks)) {
    occupy(kMainThread, lane, cycles);
  } else {
    paying_.set(lane);
    alarms_.push({now + cycles, lane});
  }
}

Thread& Datapaths::occupy(int thread_id, int lane, std::int64_t steps) {
  if (thread_id >= std::ssize(threads_)) threads_.resize(thread_id + 1);
  Thread& thread = threads_[thread_id];
  live_threads_ |= 1U << thread_id;
  ++thread.users;
  thread.live.set(lane);
  thread.stepping.set(lane);
  thread.steps.start(lane, steps);
  return thread;
}

void Datapaths::start(int lane, const Transfer& transfer) {
  Thread& thread = occupy(transfer.thread, lane, transfer.wavelets);
  if (is_urgent(transfer)) {
    (transfer.async->priority == Priority::High ? thread.high : thread.medium).set(lane);
    ++urgent_operations_;
  }
  MessageRef message = transfer.output && transfer.has_values ? Message::of(transfer) : MessageRef();
  if (transfer.input) {
    Channel* input = routers_.channel(*transfer.input);
    thread.receives.set(lane);
    add_use(thread.inputs, input, lane);
    thread.receptions.resize(kLanes);
    thread.receptions[lane] = {transfer.has_values ? &transfer : nullptr, message, 0, transfer.wavelets};
    input->lanes[lane].receiving_thread = static_cast<std::int8_t>(transfer.thread);
    input->lanes[lane].forwards = static_cast<bool>(message);
    if (message) take_inputs(*input, lane, false);
  }
  if (!transfer.output) return;

  Channel* output = routers_.channel(*transfer.output);
  thread.sends.set(lane);
  add_use(thread.outputs, output, lane);
  if (transfer.input && forward_stages_ > 0) {
    ++thread.forwarders;
    thread.stages.resize(forward_stages_);
  }
  routers_.send(*output, lane,
                {std::move(message), 0, transfer.wavelets, transfer.control.value_or(Control{}),
                 transfer.control.has_value(), transfer.advances_switch()});
}

// Gives the inbox to the operation that receives the colour. An operation owns its destination, so it may be
// computed early, but until it has finished it can use only values that already exist.
void Datapaths::take_inputs(Channel& channel, int lane, bool has_finished) {
  RouterLane& router = channel.lanes[lane];
  Thread::Reception& reception = threads_[router.receiving_thread].receptions[lane];
  const Transfer* transfer = reception.transfer;
  while (reception.given < reception.wanted && !router.inbox.empty()) {
    const Run& next = routers_.runs()[router.inbox.first];
    const int count = std::min(next.count, reception.wanted - reception.given);
    if (transfer != nullptr && !next.message) refuse_missing_values(now_, core(lane).at(), channel.color);
    const bool computes = transfer != nullptr && !router.forwards;
    if (computes && !has_finished && !next.message->has(next.first + count)) return;

    Run run = routers_.runs().take(router.inbox, count);
    if (computes) transfer->compute(reception.given, count, run.message->read(run.first, count));
    if (router.forwards) reception.forwarded->feed(std::move(run));
    reception.given += count;
  }
}

void Datapaths::complete(int thread_id, int lane, Cycle now) {
  Thread& thread = threads_[thread_id];
  if (--thread.users == 0) live_threads_ &= ~(1U << thread_id);
  const Transfer* transfer = core(lane).transfer(thread_id);
  if (transfer == nullptr) return;  // It was a debt.

  if (is_urgent(*transfer)) --urgent_operations_;
  if (transfer->output) remove_use(thread.outputs, routers_.channel(*transfer->output), lane);
  if (transfer->input) {
    Channel& input = *routers_.channel(*transfer->input);
    remove_use(thread.inputs, &input, lane);
    if (transfer->output && forward_stages_ > 0) --thread.forwarders;
    take_inputs(input, lane, true);
    if (const MessageRef forwarded = std::move(thread.receptions[lane].forwarded))
      forwarded->compute_up_to(transfer->wavelets);
    input.lanes[lane].receiving_thread = -1;
    input.lanes[lane].forwards = false;
  }
  core(lane).complete(thread_id, now);
}

}  // namespace wsesim::fast
