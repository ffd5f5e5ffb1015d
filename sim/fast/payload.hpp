// What wavelets carry, kept apart from when they move.
//
// Each send makes one Message, which all of its receivers share. Routers pass on Runs: references to a range
// of a message. A send from memory is computed when it starts. A send that also receives is computed on
// demand, over just the range that someone needs, after its own inputs have been.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "pe/transfer.hpp"

namespace wsesim::fast {

class Message;

// A counted reference to a message. It is half the size of a shared_ptr, and routers hold millions.
class MessageRef {
 public:
  MessageRef() = default;
  explicit MessageRef(Message* adopted) : message_(adopted) {}
  MessageRef(const MessageRef& other);
  MessageRef(MessageRef&& other) noexcept : message_(std::exchange(other.message_, nullptr)) {}
  MessageRef& operator=(MessageRef other) noexcept {
    std::swap(message_, other.message_);
    return *this;
  }
  ~MessageRef();

  explicit operator bool() const { return message_ != nullptr; }
  Message* get() const { return message_; }
  Message* operator->() const { return message_; }

 private:
  Message* message_ = nullptr;
};

// Consecutive wavelets of one send.
struct Run {
  MessageRef message;  // Null if the wavelets have no values.
  int first = 0;
  int count = 0;
  Control control;
  bool is_control = false;
  bool advances_switch = false;  // At the sender's router only.
  Direction input = Ramp;        // Where it enters the router that holds it.

  // Removes the first `wavelets` and returns them.
  Run split_front(int wavelets) {
    Run front{wavelets == count ? std::move(message) : MessageRef(message), first, wavelets};
    first += wavelets;
    count -= wavelets;
    return front;
  }
};

// Its words follow it in the same allocation.
class Message {
 public:
  // `transfer` must stay alive until every wavelet has been computed.
  static MessageRef of(const Transfer& transfer);

  // Gives a forwarding operation its next input wavelets.
  void feed(Run run);
  // Drops the inputs of a run that failed: in a ring they would keep each other alive.
  void abandon();

  // The payloads of wavelets that have all been sent by now. Any thread may ask.
  Wire read(int first, int count) {
    if (!has(first + count)) compute_up_to(first + count);
    return wire_at(first);
  }
  void compute_up_to(int wavelets);
  bool has(int wavelets) const { return computed_.load(std::memory_order_acquire) >= wavelets; }

 private:
  friend class MessageRef;

  struct Demand {
    MessageRef message;
    int wavelets = 0;
  };
  // Only an operation that forwards has inputs.
  struct Inputs {
    const Transfer* transfer;
    std::mutex mutex;
    std::vector<Run> runs;
    std::size_t next = 0;
  };

  static void destroy(Message* message);
  std::uint32_t* words() { return reinterpret_cast<std::uint32_t*>(this + 1); }
  Wire wire_at(int wavelet) { return {words() + (repeats_ ? 0 : wavelet), repeats_}; }
  Demand compute_or_demand(int wavelets);

  std::unique_ptr<Inputs> inputs_;
  std::atomic<int> references_ = 1;
  std::atomic<int> computed_ = 0;
  bool repeats_ = false;  // All wavelets are the same, and one is stored.
};

inline MessageRef::MessageRef(const MessageRef& other) : message_(other.message_) {
  if (message_ != nullptr) message_->references_.fetch_add(1, std::memory_order_relaxed);
}

inline MessageRef::~MessageRef() {
  if (message_ != nullptr && message_->references_.fetch_sub(1, std::memory_order_acq_rel) == 1)
    Message::destroy(message_);
}

// First-in, first-out lists of runs, whose nodes one tile's routers share.
class RunLists {
 public:
  using Node = std::int32_t;
  static constexpr Node kEnd = -1;
  struct List {
    Node first = kEnd;
    Node last = kEnd;
    bool empty() const { return first == kEnd; }
  };

  // References last until the next append().
  Run& operator[](Node node) { return nodes_[node].run; }

  // Inlined so that the run is built in place: copying it from the stack would wait for every earlier store.
  [[gnu::always_inline]] void append(List& list, Run&& run) {
    if (free_ == kEnd) grow();
    const Node node = std::exchange(free_, nodes_[free_].next);
    nodes_[node].run = std::move(run);
    nodes_[node].next = kEnd;
    (list.empty() ? list.first : nodes_[list.last].next) = node;
    list.last = node;
  }

  // Moves the first run that came in at `input`, which must exist, to the front of the list.
  void bring_forward(List& list, Direction input) {
    Node before = kEnd;
    Node node = list.first;
    while (nodes_[node].run.input != input) before = std::exchange(node, nodes_[node].next);
    if (before == kEnd) return;
    nodes_[before].next = nodes_[node].next;
    if (list.last == node) list.last = before;
    nodes_[node].next = std::exchange(list.first, node);
  }

  void pop_front(List& list) {
    const Node node = std::exchange(list.first, nodes_[list.first].next);
    nodes_[node].run.message = {};
    nodes_[node].next = std::exchange(free_, node);
  }

  // Removes up to `wavelets` from the first run, and returns them.
  Run take(List& list, int wavelets) {
    Run& first = nodes_[list.first].run;
    Run taken = first.split_front(std::min(wavelets, first.count));
    if (first.count == 0) pop_front(list);
    return taken;
  }

 private:
  struct Entry {
    Run run;
    Node next = kEnd;
  };
  void grow();

  std::vector<Entry> nodes_;
  Node free_ = kEnd;
};

}  // namespace wsesim::fast
