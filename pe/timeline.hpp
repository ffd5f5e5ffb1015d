// What the PEs of a rectangle did during a span of cycles. Cores record their tasks and operations, and the
// engine records the stalls. Each PE has a record of its own, so threads never share one.
#pragma once

#include <optional>
#include <vector>

#include "pe/transfer.hpp"

namespace wsesim {

// A rectangle of PEs and a span of cycles. What lies outside the mesh or the run is simply empty.
struct Window {
  Coord origin;
  Mesh size{4, 4};
  Cycle first{};
  Cycle end = kNever;

  bool contains(Coord at) const { return size.contains({at.x - origin.x, at.y - origin.y}); }
};

struct Span {
  enum class Kind : std::uint8_t { Task, Operation, InputWait, OutputWait };

  Cycle begin{};
  Cycle end = kNever;  // Stays so if the run failed before the span ended.
  Kind kind = Kind::Task;
  int thread = kMainThread;
  TaskId task = kNoTask;
  Opcode opcode = Opcode::Move;
  int elements = 0;
  std::optional<Color> input;
  std::optional<Color> output;
  friend auto operator<=>(const Span&, const Span&) = default;
};

class PeTimeline {
 public:
  explicit PeTimeline(const Window& window) : first_(window.first), end_(window.end) {}

  void begin_task(Cycle now, TaskId task);
  void end_task(Cycle now) { close(Span::Kind::Task, kMainThread, now); }
  void begin_transfer(const Transfer& transfer);
  void end_transfer(int thread, Cycle now) { close(Span::Kind::Operation, thread, now); }
  void memory_operation(Cycle begin, Cycle end, TaskId task, const Operation& operation);
  // Stalls must come in order. Those of one kind that touch become one.
  void stall(Span::Kind kind, Cycle begin, std::int64_t cycles);
  // Forgets the stalls from `end` on.
  void cut_stalls(Cycle end);
  void add(const Span& span);

  // All that overlaps the window, by starting cycle. Stalls are cut to the window.
  std::vector<Span> spans() const;

 private:
  void close(Span::Kind kind, int thread, Cycle now);

  Cycle first_;
  Cycle end_;
  std::vector<Span> open_;
  std::vector<Span> closed_;
  std::vector<Span> stalls_;
};

class Timeline {
 public:
  Timeline(const Window& window, Mesh mesh);

  const Window& window() const { return window_; }
  // The PEs of the mesh that lie in the window, row by row.
  std::vector<Coord> pes() const;
  // Null outside the window.
  PeTimeline* of(Coord at) { return window_.contains(at) ? &records_[index(at)] : nullptr; }
  std::vector<Span> spans(Coord at) const { return records_[index(at)].spans(); }

 private:
  std::size_t index(Coord at) const {
    return window_.size.index({at.x - window_.origin.x, at.y - window_.origin.y});
  }

  Window window_;
  std::vector<PeTimeline> records_;
};

}  // namespace wsesim
