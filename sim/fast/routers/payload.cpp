#include "sim/fast/routers/payload.hpp"

namespace wsesim::fast {

MessageRef Message::allocate(std::size_t words) {
  return {new (::operator new(sizeof(Message) + words * sizeof(std::uint32_t))) Message,
          MessageRef::kFullWeight};
}

MessageRef Message::of(std::span<const std::uint32_t> words) {
  MessageRef message = allocate(words.size());
  std::ranges::copy(words, message->words());
  message->computed_.store(static_cast<int>(words.size()), std::memory_order_relaxed);
  return message;
}

MessageRef Message::of(const Transfer& transfer) {
  const std::size_t words = transfer.wavelets;
  MessageRef message = allocate(words);
  // A 16-bit value may leave half of its word unwritten.
  if (bytes_of(transfer.operation.type()) == 2) std::fill_n(message->words(), words, 0);
  if (transfer.input || transfer.is_lazy) {
    message->inputs_ = std::make_unique<Inputs>();
    message->inputs_->transfer = &transfer;
  } else {
    transfer.prefetch_memory(0, static_cast<int>(words));
    message->prefetch_words(0, static_cast<int>(words));
    transfer.compute(0, static_cast<int>(words), {.out = message->words()});
    message->computed_.store(transfer.wavelets, std::memory_order_relaxed);
  }
  return message;
}

void Message::destroy(Message* message) {
  message->~Message();
  ::operator delete(message);
}

void Message::feed(WaveletRange range) {
  const std::scoped_lock lock(inputs_->mutex);
  inputs_->ranges.push_back(std::move(range));
}

void Message::abandon() { inputs_->ranges.clear(); }

// A message may need the message that feeds it, and so on across the whole wafer. That is too deep for
// recursion, so the demands are kept in a list. Only one lock is held at a time. A demand always concerns
// earlier cycles than the one that raised it, so the loop ends even in a ring.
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
    if (!inputs_->transfer->input) {
      inputs_->transfer->compute(done, wavelets - done, {.out = words() + done});
      computed_.store(wavelets, std::memory_order_release);
      break;
    }
    WaveletRange& range = inputs_->ranges[inputs_->next];
    const int count = std::min(range.count, wavelets - done);
    if (!range.has(count)) return {range.message.share(), range.first + count};
    Wire wire = range.read(count);
    wire.out = words() + done;
    inputs_->transfer->compute(done, count, wire);
    range.split_front(count);
    if (range.count == 0) ++inputs_->next;
    done += count;
    computed_.store(done, std::memory_order_release);
  }
  return {};
}

void RangeLists::grow() {
  free_ = static_cast<Node>(nodes_.size());
  nodes_.emplace_back();
}

}  // namespace wsesim::fast
