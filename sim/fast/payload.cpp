#include "sim/fast/payload.hpp"

namespace wsesim::fast {

Message::Message(const Transfer& transfer) {
  if (transfer.input) {
    inputs_ = std::make_unique<Inputs>();
    inputs_->transfer = &transfer;
    return;
  }
  if (transfer.wavelets == 1 || transfer.repeats_one_word()) {
    transfer.compute(0, 1, {.out = &only_word_});
  } else {
    words_ = std::make_unique<std::uint32_t[]>(transfer.wavelets);
    transfer.compute(0, transfer.wavelets, {.out = words_.get()});
  }
  computed_.store(transfer.wavelets, std::memory_order_relaxed);
}

void Message::feed(Run run) {
  const std::scoped_lock lock(inputs_->mutex);
  inputs_->runs.push_back(std::move(run));
}

void Message::abandon() { inputs_->runs.clear(); }

// A chain can be as long as the wafer, so demands go on a stack of our own. One lock is held at a time, and a
// demand always concerns earlier cycles than the one that raised it, so this ends even round a ring.
void Message::compute_up_to(int wavelets) {
  std::vector<Demand> waiting;
  while (true) {
    Demand upstream = waiting.empty() ? compute_or_demand(wavelets)
                                      : waiting.back().message->compute_or_demand(waiting.back().wavelets);
    if (upstream.message) {
      waiting.push_back(std::move(upstream));
    } else if (waiting.empty()) {
      return;
    } else {
      waiting.pop_back();
    }
  }
}

Message::Demand Message::compute_or_demand(int wavelets) {
  const std::scoped_lock lock(inputs_->mutex);
  for (int done = computed_.load(std::memory_order_relaxed); done < wavelets;) {
    Run& run = inputs_->runs[inputs_->next];
    const int count = std::min(run.count, wavelets - done);
    if (run.message->computed_.load(std::memory_order_acquire) < run.first + count) {
      return {run.message, run.first + count};
    }
    if (!words_) words_ = std::make_unique<std::uint32_t[]>(inputs_->transfer->wavelets);
    Wire wire = run.message->wire_at(run.first);
    wire.out = &words_[done];
    inputs_->transfer->compute(done, count, wire);
    run.split_front(count);
    if (run.count == 0) ++inputs_->next;
    done += count;
    computed_.store(done, std::memory_order_release);
  }
  return {};
}

}  // namespace wsesim::fast
