// What is loaded into one PE before a run: its arrays, tasks and queue bindings. Running never changes it.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "pe/operand.hpp"
#include "pe/task.hpp"
#include "sim/core/machine.hpp"

namespace wsesim {

// Writes an array's initial values over zeros. It is called when a run first touches the array, from any
// thread, so one Contents can serve a whole wafer and costs nothing in a run that drops the values.
struct Contents {
  using Fill = std::function<void(Coord, std::span<std::byte>)>;
  std::shared_ptr<const Fill> fill;

  // From `void fill(Coord pe, std::span<T> values)`.
  template <class T>
  static Contents generated(auto fill) {
    return {std::make_shared<const Fill>([fill = std::move(fill)](Coord at, std::span<std::byte> raw) {
      fill(at, std::span<T>(reinterpret_cast<T*>(raw.data()), raw.size() / sizeof(T)));
    })};
  }
  template <class T>
  static Contents of(std::vector<T> values) {
    return generated<T>([values = std::move(values)](Coord, std::span<T> to) {
      for (std::size_t i = 0; i < to.size() && i < values.size(); ++i) to[i] = values[i];
    });
  }
};

struct ArrayImage {
  const char* name;
  Buffer buffer;
  Contents contents;
  bool on_host = false;
};

struct TaskImage {
  const char* name;
  TaskFactory factory;
  Priority priority = Priority::Low;
  bool starts_active = false;
  bool starts_blocked = false;
  ColorSet trigger = 0;  // The colour that starts a data task.
};

// The queue of each colour.
class QueueBindings {
 public:
  static constexpr int kUnbound = -1;

  ColorSet colors() const { return colors_; }
  int queue(Color color) const {
    if ((colors_ & bit_of(color)) == 0) return kUnbound;
    int queue = 0;
    for (std::size_t digit = 0; digit < digits_.size(); ++digit)
      queue |= static_cast<int>(digits_[digit] >> index_of(color) & 1) << digit;
    return queue;
  }
  bool is_taken(int queue) const {
    ColorSet users = colors_;
    for (std::size_t digit = 0; digit < digits_.size(); ++digit)
      users &= (queue >> digit & 1) != 0 ? digits_[digit] : ~digits_[digit];
    return users != 0;
  }
  void bind(Color color, int queue) {
    colors_ |= bit_of(color);
    for (std::size_t digit = 0; digit < digits_.size(); ++digit)
      digits_[digit] |= (queue >> digit & 1) != 0 ? bit_of(color) : 0;
  }

 private:
  ColorSet colors_ = 0;
  // For each binary digit of a queue's number, the colours whose queue has it.
  std::array<ColorSet, std::bit_width(kMaxColors - 1U)> digits_{};
};

struct PeImage {
  static constexpr int kMaxTasks = 32;

  std::vector<ArrayImage> arrays;
  std::vector<TaskImage> tasks;
  QueueBindings inputs;
  QueueBindings outputs;
  std::int64_t sram_bytes = 0;  // The end of the last array, with the reserved bytes.
  Cycle start{};
};

}  // namespace wsesim
