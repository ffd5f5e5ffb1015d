// A control wavelet: commands for the routers on its way, and a task for the PEs that it reaches. Programs
// build these by hand, so the 32 bits are laid out as on the machine.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace wsesim {

enum class Command : std::uint8_t { Nothing, Advance, Reset, Teardown };

class Control {
 public:
  static constexpr int kMaxCommands = 8;
  static constexpr int kTaskIds = 64;
  static constexpr int kNoTaskId = 31;

  // These are hidden from every PE.
  constexpr Control() = default;
  Control(std::initializer_list<Command> commands) {
    for (const Command command : commands) append(command);
  }
  void append(Command command);

  static constexpr Control from_word(std::uint32_t word) {
    Control control;
    control.word_ = word;
    control.count_ = kMaxCommands;
    return control;
  }
  // The form with one command, whose low 16 bits are data for the task.
  static constexpr Control single(Command command, bool hidden, int task_id, std::uint16_t data = 0) {
    return from_word(kSingle | std::uint32_t{hidden} << kFirstFlag |
                     static_cast<std::uint32_t>(command) << kFirstCommand |
                     static_cast<std::uint32_t>(task_id % kTaskIds) << kTaskId | data);
  }

  constexpr std::uint32_t word() const { return word_; }
  constexpr Command first() const { return static_cast<Command>(word_ >> kFirstCommand & 3); }
  // Whether the router that executes the first command keeps the wavelet from its PE.
  constexpr bool is_hidden() const { return (word_ >> kFirstFlag & 1) != 0; }
  constexpr int task_id() const { return static_cast<int>(word_ >> kTaskId) & (kTaskIds - 1); }
  Control without_first() const;
  friend constexpr bool operator==(Control a, Control b) { return a.word_ == b.word_; }

 private:
  static constexpr int kTaskId = 16;
  static constexpr int kFirstCommand = 22;
  static constexpr int kFirstFlag = 24;
  // How the machine tells the two forms apart is unpublished. This bit is otherwise unused.
  static constexpr std::uint32_t kSingle = 1U << 31;

  std::uint32_t word_ = 0x091f9249;  // No task, and eight hidden commands that do nothing.
  std::uint8_t count_ = 0;           // Of the commands that have been appended.
};

}  // namespace wsesim
