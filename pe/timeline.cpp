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

Timeline::Timeline(const Coverage& coverage, Mesh mesh) : coverage_(coverage) {
  coverage_.region.size = {
      std::clamp(mesh.width - coverage.region.origin.x, 0, coverage.region.size.width),
      std::clamp(mesh.height - coverage.region.origin.y, 0, coverage.region.size.height)};
  records_.assign(coverage_.region.size.size(), PeTimeline(coverage_));
}

std::vector<Coord> Timeline::pes() const {
  std::vector<Coord> pes;
  for (int y = 0; y < coverage_.region.size.height; ++y) {
    for (int x = 0; x < coverage_.region.size.width; ++x)
      pes.push_back({coverage_.region.origin.x + x, coverage_.region.origin.y + y});
  }
  return pes;
}

}  // namespace wsesim
