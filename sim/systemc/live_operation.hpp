// An operation with a fabric operand while it runs: one step a wavelet, from one queue and into another.
#pragma once

#include <algorithm>
#include <vector>

#include "pe/transfer.hpp"
#include "sim/systemc/buffer.hpp"

namespace wsesim::systemc {

class LiveOperation {
 public:
  // A queue is null if the operation has no such operand.
  LiveOperation(const Transfer& transfer, WaveletBuffer* input, WaveletBuffer* output, int forward_cycles)
      : transfer_(&transfer),
        input_(input),
        output_(output),
        stages_(input != nullptr && output != nullptr ? forward_cycles - 1 : 0) {}

  const Transfer& transfer() const { return *transfer_; }
  int steps() const { return steps_; }
  bool has_steps_left() const { return steps_ < transfer_->wavelets; }
  bool is_finished() const { return !has_steps_left() && std::ranges::all_of(stages_, is_empty); }

  bool has_room() const {
    return output_ == nullptr || output_->has_room() || std::ranges::any_of(stages_, is_empty);
  }
  bool is_able(Cycle now) const {
    return has_steps_left() && (input_ == nullptr || input_->is_ready(now)) && has_room();
  }
  bool waits_for_output() const { return !has_room() || !has_steps_left(); }
  // Whether the next step needs a payload that the run has dropped.
  bool lacks_value() const { return transfer_->has_values && input_ != nullptr && !input_->first().word; }

  // Once a cycle, before any step. Returns whether a wavelet moved.
  bool advance_stages(Cycle now) {
    if (stages_.empty()) return false;
    bool moved = stages_.back() && output_->has_room();
    if (moved) output_->put(*std::exchange(stages_.back(), std::nullopt), now);
    for (std::size_t stage = stages_.size() - 1; stage > 0; --stage) {
      if (stages_[stage] || !stages_[stage - 1]) continue;
      std::swap(stages_[stage], stages_[stage - 1]);
      moved = true;
    }
    return moved;
  }

  void step(Cycle now) {
    const std::uint32_t received = input_ != nullptr ? input_->take().word.value_or(0) : 0;
    std::uint32_t computed = 0;
    if (transfer_->has_values) transfer_->compute(steps_, 1, {.in = &received, .out = &computed});
    ++steps_;
    if (output_ == nullptr) return;

    Wavelet wavelet{
        .color = *transfer_->output, .control = transfer_->control, .ends_send = !has_steps_left()};
    wavelet.advances_switch = wavelet.ends_send && transfer_->advances_switch;
    if (transfer_->has_values) wavelet.word = computed;
    if (stages_.empty()) {
      output_->put(wavelet, now);
    } else {
      stages_.front() = wavelet;
    }
  }

 private:
  static bool is_empty(const std::optional<Wavelet>& stage) { return !stage; }

  const Transfer* transfer_;
  WaveletBuffer* input_;
  WaveletBuffer* output_;
  std::vector<std::optional<Wavelet>> stages_;
  int steps_ = 0;
};

}  // namespace wsesim::systemc
