// All that evaluating one PE's file yields: its code, and the state that its comptime blocks set up.
#pragma once

#include <map>
#include <set>

#include "kernels/csl/ir/color_config.hpp"
#include "kernels/csl/ir/ir.hpp"

namespace wsesim::csl {

// A function that the hardware or the host starts.
struct Entry {
  std::string name;
  int function = 0;
  std::vector<Scalar> parameters;
  Position at;
};

struct BoundTask {
  enum class Kind : std::uint8_t { Local, Data, Control };
  // Every so many starts of a data task, another runs in its place.
  struct Rotation {
    Entry other;
    int first_count = 0;
    int limit = 0;
  };

  Kind kind = Kind::Local;
  int id = 0;
  Entry entry;
  std::optional<Rotation> rotation;
};

// The loops of a mem4d_dsd, innermost first, with plain strides.
struct Shape {
  struct Loop {
    int count;
    int stride;
    friend bool operator==(Loop, Loop) = default;
  };
  std::vector<Loop> loops;
  friend bool operator==(const Shape&, const Shape&) = default;
};

struct FifoSetup {
  enum class Action : std::uint8_t { TestOrSuspend, Terminate, Suspend, Fault };

  int symbol = 0;
  int push_signal = -1;
  int pop_signal = -1;
  Action when_empty = Action::TestOrSuspend;
  Action when_full = Action::TestOrSuspend;
  Position at;
};

// What stays the same from evaluation to the run.
struct PeSetup {
  struct QueueSetup {
    int color = -1;
    int priority = 0;  // As in a DSD.
    int control_table = 0;
    Position at;
  };
  struct FirstSignal {
    ir::Op op;
    int signal;
    Position at;
  };
  struct FirstDsr {
    int dsr;
    ir::LateValue descriptor;
    std::uint64_t settings;
  };

  std::vector<BoundTask> tasks;
  std::vector<Entry> named_tasks;  // See signal::kFirstNamedTask.
  std::vector<FirstSignal> first_signals;
  std::map<int, QueueSetup> input_queues;
  std::map<int, QueueSetup> output_queues;
  std::map<int, int> input_queue_of_color;  // As DSDs pair them.
  std::map<int, int> output_queue_of_color;
  std::map<int, std::pair<ColorConfig, Position>> colors;
  std::vector<FirstDsr> first_dsrs;
  std::vector<Shape> shapes;
  std::vector<FifoSetup> fifos;
  std::map<int, Entry> teardown_handlers;                // By colour.
  std::map<std::pair<bool, int>, Entry> flush_handlers;  // By whether it is an output, and the queue.
  std::map<int, std::uint16_t> config_registers;
  std::map<std::string, int> exported_variables;  // Their symbols.
  std::map<std::string, Entry> exported_functions;
  bool has_control_table = false;
  int control_table_stride = 1;  // A queue's table starts so many ids after the one before it.

  // The colour that a queue has at the start, from @initialize_queue or else from a DSD that names both.
  std::optional<Color> first_color(bool is_output, int queue) const {
    const std::map<int, QueueSetup>& queues = is_output ? output_queues : input_queues;
    if (const auto given = queues.find(queue); given != queues.end() && given->second.color >= 0)
      return color_number(given->second.color);
    for (const auto& [color, its_queue] : is_output ? output_queue_of_color : input_queue_of_color) {
      if (its_queue == queue) return color_number(color);
    }
    return std::nullopt;
  }
};

struct PeCode {
  ir::Module module;
  Formulas formulas;
  PeSetup setup;
  PeInterface interface;  // Without what depends on addresses.
};

}  // namespace wsesim::csl
