#include "pe/timeline.hpp"

#include <algorithm>

namespace wsesim {

void PeTimeline::begin_task(Cycle now, TaskId task) { open_.push_back({.begin = now, .task = task}); }

void PeTimeline::begin_transfer(const Transfer& transfer) {
  open_.push_back({transfer.start, kNever, Span::Kind::Operation, transfer.thread, transfer.task,
                   transfer.operation.opcode, transfer.operation.elements, transfer.input, transfer.output});
}

void PeTimeline::memory_operation(Cycle begin, Cycle end, TaskId task, const Operation& operation) {
  add({begin, end, Span::Kind::Operation, kMainThread, task, operation.opcode, operation.elements});
}

void PeTimeline::stall(Span::Kind kind, Cycle begin, std::int64_t cycles) {
  const Span span{std::max(begin, first_), std::min(begin + cycles, end_), kind};
  if (span.begin >= span.end) return;
  if (!stalls_.empty() && stalls_.back().kind == kind && stalls_.back().end == span.begin) {
    stalls_.back().end = span.end;
  } else {
    stalls_.push_back(span);
  }
}

void PeTimeline::cut_stalls(Cycle end) {
  while (!stalls_.empty() && stalls_.back().begin >= end) stalls_.pop_back();
  if (!stalls_.empty()) stalls_.back().end = std::min(stalls_.back().end, end);
}

void PeTimeline::add(const Span& span) {
  if (span.begin < end_ && (span.end > first_ || span.begin >= first_)) closed_.push_back(span);
}

void PeTimeline::close(Span::Kind kind, int thread, Cycle now) {
  const auto found = std::ranges::find_if(
      open_, [&](const Span& span) { return span.kind == kind && span.thread == thread; });
  found->end = now;
  add(*found);
  open_.erase(found);
}

std::vector<Span> PeTimeline::spans() const {
  std::vector<Span> all = closed_;
  all.insert(all.end(), stalls_.begin(), stalls_.end());
  for (const Span& span : open_) {
    if (span.begin < end_) all.push_back(span);
  }
  std::ranges::sort(all);
  return all;
}

Timeline::Timeline(const Window& window, Mesh mesh) : window_(window) {
  window_.size = {std::clamp(mesh.width - window.origin.x, 0, window.size.width),
                  std::clamp(mesh.height - window.origin.y, 0, window.size.height)};
  records_.assign(window_.size.size(), PeTimeline(window_));
}

std::vector<Coord> Timeline::pes() const {
  std::vector<Coord> pes;
  for (int y = 0; y < window_.size.height; ++y) {
    for (int x = 0; x < window_.size.width; ++x) pes.push_back({window_.origin.x + x, window_.origin.y + y});
  }
  return pes;
}

}  // namespace wsesim
