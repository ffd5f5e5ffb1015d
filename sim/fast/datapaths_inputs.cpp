// Gives the runs in a router's inbox to the operation that receives their colour. An operation owns its
// destination, so it may be computed early, but until it has finished it can use only values that already
// exist.
#include <algorithm>

#include "sim/diagnosis.hpp"
#include "sim/fast/datapaths.hpp"

namespace wsesim::fast {

void Datapaths::begin_reception(Thread& thread, int lane, const Transfer& transfer, MessageRef forwarded) {
  Channel& channel = *routers_.channel(*transfer.input);
  thread.receptions.resize(kLanes);
  thread.receptions[lane] = {transfer.has_values ? &transfer : nullptr, 0, transfer.wavelets};
  channel.lanes[lane].receiving_thread = static_cast<std::int8_t>(transfer.thread);
  if (!forwarded) return;
  channel.lanes[lane].forwards = true;
  thread.forwarded.resize(kLanes);
  thread.forwarded[lane] = std::move(forwarded);
  take_inputs(channel, lane, false);
}

void Datapaths::end_receptions(Thread& thread, Channel& channel, const Plane& lanes) {
  const LaneList listed(lanes);
  for (const int lane : listed) prefetch(&thread.receptions[lane]);
  take_inputs(channel, listed, true);
  for (const int lane : listed) {
    RouterLane& router = channel.lanes[lane];
    if (router.forwards)
      std::exchange(thread.forwarded[lane], {})->compute_up_to(thread.receptions[lane].wanted);
    router.receiving_thread = -1;
    router.forwards = false;
  }
}

void Datapaths::abandon_messages() {
  for (Thread& thread : threads_) {
    for (const MessageRef& message : thread.forwarded) {
      if (message) message->abandon();
    }
  }
}

void Datapaths::take_inputs(Channel& channel, const LaneList& lanes, bool have_finished) {
  RunLists& runs = routers_.runs();
  const auto reception_of = [&](int lane) -> const Thread::Reception* {
    const RouterLane& router = channel.lanes[lane];
    const bool has_work = router.receiving_thread >= 0 && !router.inbox.empty();
    return has_work ? &threads_[router.receiving_thread].receptions[lane] : nullptr;
  };
  for (const int lane : lanes) prefetch(&channel.lanes[lane]);
  for (const int lane : lanes) {
    const Thread::Reception* reception = reception_of(lane);
    if (reception == nullptr) continue;
    prefetch(reception);
    if (const RunLists::Inbox& inbox = channel.lanes[lane].inbox; inbox.has_runs())
      prefetch(&runs[inbox.first()]);
  }
  for (const int lane : lanes) {
    const Thread::Reception* reception = reception_of(lane);
    if (reception == nullptr || !channel.lanes[lane].inbox.has_runs()) continue;
    prefetch(reception->transfer);
    prefetch(runs[channel.lanes[lane].inbox.first()].message.get());
  }
  const auto prefetch_values = [&](int lane) {
    const Thread::Reception* reception = reception_of(lane);
    if (reception == nullptr || reception->transfer == nullptr) return;
    int wavelets = 0;
    for (RunLists::Node node = channel.lanes[lane].inbox.first(); node != RunLists::kEnd;
         node = runs.after(node)) {
      const Run& run = runs[node];
      const int count = std::min(run.count, reception->wanted - reception->given - wavelets);
      if (count == 0 || !run.message) break;
      run.message->prefetch_words(run.first, count);
      wavelets += count;
    }
    reception->transfer->prefetch_memory(reception->given, wavelets);
  };
  lanes.pipeline(prefetch_values, [&](int lane) {
    if (reception_of(lane) != nullptr) take_inputs(channel, lane, have_finished);
  });
}

void Datapaths::take_inputs(Channel& channel, int lane, bool has_finished) {
  RouterLane& router = channel.lanes[lane];
  Thread& thread = threads_[router.receiving_thread];
  Thread::Reception& reception = thread.receptions[lane];
  const Transfer* transfer = reception.transfer;
  if (const int count = std::min(router.inbox.valueless(), reception.wanted - reception.given); count > 0) {
    if (transfer != nullptr) refuse_missing_values(group_.now, core(lane).at(), channel.color);
    router.inbox.set_valueless(router.inbox.valueless() - count);
    reception.given += count;
  }
  while (reception.given < reception.wanted && router.inbox.has_runs()) {
    const Run& next = routers_.runs()[router.inbox.first()];
    const int count = std::min(next.count, reception.wanted - reception.given);
    if (transfer != nullptr && !next.message)
      refuse_missing_values(group_.now, core(lane).at(), channel.color);
    const bool computes = transfer != nullptr && !router.forwards;
    if (computes && !has_finished && !next.message->has(next.first + count)) return;

    Run run = routers_.runs().take(router.inbox, count);
    if (computes) transfer->compute(reception.given, count, run.message->read(run.first, count));
    if (router.forwards) thread.forwarded[lane]->feed(std::move(run));
    reception.given += count;
  }
}

}  // namespace wsesim::fast
