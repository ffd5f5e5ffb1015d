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
  Operation operation;
  std::optional<Color> input;
  std::optional<Color> output;
  std::optional<Control> control;  // If set, its one wavelet is a control wavelet.
  std::optional<Async> async;
  int wavelets = 0;
  int thread = kMainThread;
  TaskId task = kNoTask;   // The task that started it.
  bool has_values = true;  // If not, its wavelets carry no payload and compute() must not be called.
  std::uint32_t serial = 0;
  Cycle start{};

  bool advances_switch() const { return operation.destination.advances_switch; }

  // Whether every wavelet that it sends is the same.
  bool repeats_one_word() const {
    const auto is_fixed = [](const Operand& source) {
      return !source.on_fabric() &&
             (!source.in_memory() || (source.depth == 1 && source.loops[0].stride == 0));
    };
    return is_fixed(operation.a) && is_fixed(operation.b) && !operation.destination.is_packed;
  }

  int elements_per_wavelet() const {
    return operation.destination.is_packed || operation.a.is_packed || operation.b.is_packed ? 2 : 1;
  }

  // Computes `count` wavelets from `first` on. Output words must be zero beforehand.
  void compute(int first, int count, const Wire& wire) const {
    const int each = elements_per_wavelet();
    wsesim::compute(operation, first * each, std::min(count * each, operation.elements - first * each), wire);
  }
};

}  // namespace wsesim
