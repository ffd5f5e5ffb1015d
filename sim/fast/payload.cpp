#include "sim/fast/payload.hpp"

namespace wsesim::fast {

MessageRef Message::of(const Transfer& transfer) {
  const bool repeats = transfer.repeats_one_word();
  const std::size_t words = repeats ? 1 : transfer.wavelets;
  auto* message = new (::operator new(sizeof(Message) + words * sizeof(std::uint32_t))) Message;
  MessageRef reference(message, MessageRef::kFullWeight);
  message->repeats_ = repeats;
  // A 16-bit value may leave half of its word unwritten.
  if (bytes_of(transfer.operation.type()) == 2) std::fill_n(message->words(), words, 0);
  if (transfer.input) {
    message->inputs_ = std::make_unique<Inputs>();
    message->inputs_->transfer = &transfer;
  } else {
    transfer.prefetch_memory(0, static_cast<int>(words));
    message->prefetch_words(0, static_cast<int>(words));
    transfer.compute(0, static_cast<int>(words), {.out = message->words()});
    message->computed_.store(transfer.wavelets, std::memory_order_relaxed);
  }
  return reference;
}

void Message::destroy(Message* message) {
  message->~Message();
  ::operator delete(message);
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
    if (!run.message->has(run.first + count)) return {run.message.share(), run.first + count};
    Wire wire = run.message->wire_at(run.first);
    wire.out = words() + done;
    inputs_->transfer->compute(done, count, wire);
    run.split_front(count);
    if (run.count == 0) ++inputs_->next;
    done += count;
    computed_.store(done, std::memory_order_release);
  }
  return {};
}

void RunLists::grow() {
  free_ = static_cast<Node>(nodes_.size());
  nodes_.emplace_back();
}

}  // namespace wsesim::fast
