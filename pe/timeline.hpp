// What the PEs of a region did during a span of cycles. Cores record their tasks and operations, and the
// engine records the stalls. Each PE has a record of its own, so threads never share one.
#pragma once

#include <optional>
#include <vector>

#include "pe/transfer.hpp"

namespace wsesim {

// What a timeline records. What lies outside the mesh or the simulation is simply empty.
struct Coverage {
  Region region{.size = {4, 4}};
  Cycle first{};
  Cycle end = kNever;
};

struct Span {
  enum class Kind : std::uint8_t { Task, Operation, InputWait, OutputWait };

  Cycle begin{};
  Cycle end = kNever;  // It stays so if the simulation ended before the span did.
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
  explicit PeTimeline(const Coverage& coverage) : first_(coverage.first), end_(coverage.end) {}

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

  // All that overlaps the recorded cycles, in order of start. Stalls are cut to those cycles.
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
  Timeline(const Coverage& coverage, Mesh mesh);

  const Coverage& coverage() const { return coverage_; }
  // The PEs of the mesh that lie in the region, row by row.
  std::vector<Coord> pes() const;
  // Null outside the region.
  PeTimeline* of(Coord at) { return coverage_.region.contains(at) ? &records_[index(at)] : nullptr; }
  std::vector<Span> spans(Coord at) const { return records_[index(at)].spans(); }

 private:
  std::size_t index(Coord at) const { return coverage_.region.size.index(coverage_.region.within(at)); }

  Coverage coverage_;
  std::vector<PeTimeline> records_;
};

}  // namespace wsesim
