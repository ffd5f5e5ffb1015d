// A loaded program: routes, arrays and task factories for every PE. It can be run many times, on any engine.
//
//   Program program(machine);
//   PeBuilder pe = program.at({0, 0});
//   pe.route(color, Ramp, East);
//   const Array<float> x = pe.allocate<float>("x", 128, contents);
//   pe.start("send", [=](Pe& self) { return send_all(self, x, color); });
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/fabric.hpp"
#include "pe/image.hpp"
#include "pe/pe.hpp"

namespace wsesim {

class Program;

struct TaskOptions {
  Priority priority = Priority::Low;
  bool blocked = false;
};

// Sets up one PE and its router.
class PeBuilder {
 public:
  PeBuilder(Program& program, Coord at);

  Coord at() const { return at_; }
  bool on_edge(Direction side) const;

  void route(Color color, Direction input, Directions outputs) { route(color, Routing{{{input, outputs}}}); }
  void route(Color color, const Routing& routing);
  // A routing that a task may switch to with Pe::reroute().
  Reroute allow_reroute(Color color, const Routing& routing);
  // A route to or from the ramp takes the next free queue. To choose the queue, bind it before routing.
  void bind_input(Color color, int queue);
  void bind_output(Color color, int queue);

  // Arrays follow one another in memory, aligned to their element, and start as zeros unless given contents.
  Buffer allocate(std::string_view name, Type type, std::int64_t size, Contents contents = {});
  template <class T>
  Array<T> allocate(std::string_view name, std::int64_t size, Contents contents = {}) {
    return {allocate(name, type_of<T>(), size, std::move(contents))};
  }
  // An array for results that the host collects as they are made. It takes no SRAM, and the kernel must say
  // that collecting them is not timed.
  Buffer allocate_on_host(std::string_view name, Type type, std::int64_t size, Contents contents = {});
  // Pads memory so that the next array starts `offset_bytes` after the start of the first bank.
  void align_to_banks(int offset_bytes = 0);

  // A task that runs each time that it is activated.
  TaskId define(std::string_view name, TaskFactory factory, TaskOptions options = {});
  // The same, activated when the PE starts.
  TaskId start(std::string_view name, TaskFactory factory, TaskOptions options = {});
  // A data task: `Task body(Pe&, T word)` runs for each wavelet that arrives on `color`.
  template <class T, class Body>
  TaskId on_wavelet(std::string_view name, Color color, Body body, TaskOptions options = {}) {
    const TaskId id =
        define(name, [color, body = std::move(body)](Pe& pe) { return take<T>(pe, color, body); }, options);
    image_.tasks.back().trigger = bit_of(color);
    return id;
  }
  // The handle that the next task will get, for tasks that activate themselves or each other.
  TaskId next_task(int skip = 0) const { return static_cast<TaskId>(image_.tasks.size() + skip); }
  void start_at(Cycle cycle);

 private:
  template <class T, class Body>
  static Task take(Pe& pe, Color color, const Body& body) {
    const T word = co_await pe.trigger_word<T>(color);
    co_await body(pe, word);
  }
  void bind_queues(Color color, const Routing& routing);
  void bind(Color color, int queue, bool is_input);
  int free_queue(bool is_input) const;

  Program& program_;
  PeImage& image_;
  Coord at_;
};

class Program {
 public:
  explicit Program(const Machine& machine);

  PeBuilder at(Coord at) { return {*this, at}; }
  // The phase of that name, which is added if new.
  PhaseId phase(std::string_view name);

  const Machine& machine() const { return machine_; }
  Mesh mesh() const { return machine_.mesh; }
  const Fabric& fabric() const { return fabric_; }
  const PeImage& image(Coord at) const { return images_[mesh().index(at)]; }
  const std::vector<std::string>& phases() const { return phases_; }

  // The PE that uses the most SRAM, and the bytes of its arrays by name.
  Coord fullest_pe() const;
  std::map<std::string, std::int64_t> sram_by_purpose(Coord at) const;

  // Refuses a program that does not fit or whose routes are broken. Engines rely on it.
  void check() const;
  void check_sram() const;

 private:
  friend class PeBuilder;
  const char* keep_name(std::string_view name);

  Machine machine_;
  Fabric fabric_;
  std::vector<PeImage> images_;
  std::vector<std::string> phases_;
  std::set<std::string, std::less<>> names_;
};

}  // namespace wsesim
