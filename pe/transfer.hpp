// An operation with a fabric operand: the only kind that an engine has to step.
#pragma once

#include <algorithm>
#include <optional>

#include "fabric/routing.hpp"
#include "pe/operation.hpp"
#include "pe/task.hpp"

namespace wsesim {

// Thread 0 is the main thread, and thread k + 1 is microthread k.
constexpr int kMainThread = 0;

// How an operation runs on a microthread.
struct Async {
  Priority priority = Priority::Low;
  TaskId activate = kNoTask;  // On completion.
  TaskId unblock = kNoTask;   // On completion.
};

struct Transfer {
  [[no_unique_address]] Operation operation;  // Lets the next members fill its padding.
  bool has_values = true;  // If not, its wavelets carry no payload and compute() must not be called.
  bool advances_switch = false;
  std::uint8_t thread = kMainThread;
  int wavelets = 0;
  std::optional<Control> control;  // If set, its one wavelet is a control wavelet.
  std::optional<Color> input;
  std::optional<Color> output;
  std::optional<Async> async;
  TaskId task = kNoTask;  // The task that started it.
  Cycle start{};

  // Whether every wavelet that it sends is the same.
  bool repeats_one_word() const {
    const auto is_fixed = [](const Place& source) {
      return !source.on_fabric() && (!source.in_memory() || (!source.is_nested && source.stride == 0));
    };
    const auto& [to, a, b] = operation.places;
    return is_fixed(a) && is_fixed(b) && !to.is_packed;
  }

  int elements_per_wavelet() const {
    const auto& [to, a, b] = operation.places;
    return to.is_packed || a.is_packed || b.is_packed ? 2 : 1;
  }

  // Computes `count` wavelets from `first` on. Output words must be zero beforehand.
  void compute(int first, int count, const Wire& wire) const {
    const int each = elements_per_wavelet();
    wsesim::compute(operation, first * each, std::min(count * each, operation.elements - first * each), wire);
  }
  void prefetch_memory(int first, int count) const {
    wsesim::prefetch_memory(operation, first * elements_per_wavelet(), count * elements_per_wavelet());
  }
};

}  // namespace wsesim
