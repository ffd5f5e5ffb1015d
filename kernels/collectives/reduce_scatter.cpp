#include "kernels/collectives/reduce_scatter.hpp"

namespace wsesim {
namespace {

// to = partial, combined with what comes along the chain unless it starts here.
Issue join_chain(Pe& pe, const Chain& chain, int position, Opcode combine, const Operand& to,
                 const ItemArray& partial, Items items) {
  if (position == 0) return pe.move(to, partial[items]);
  return pe.apply(combine, to, partial[items], partial.received(chain.incoming(position)));
}

}  // namespace

ReduceScatter ReduceScatter::stretch(int first, std::vector<int> starts) const {
  const Line line{forward_.line.at(first), forward_.line.forward, static_cast<int>(starts.size()) - 1};
  const int from_end = forward_.line.length - first - line.length;
  return {line,
          {forward_.outgoing(first), forward_.incoming(first)},
          {backward_.outgoing(from_end), backward_.incoming(from_end)},
          std::move(starts)};
}

void ReduceScatter::route(Program& program) const {
  forward_.route(program);
  backward_.route(program);
}

Task ReduceScatter::reduce(Pe& pe, int position, Items window, Opcode combine, ItemArray partial,
                           ItemArray own) const {
  const int from_end = forward_.line.length - 1 - position;
  const Items before = window.within({0, owned(position).first});
  const Items mine = window.within(owned(position));
  const Items after = window.within({owned(position).end, items()});
  if (!before.empty()) {
    co_await join_chain(pe, backward_, from_end, combine, partial.sent(backward_.outgoing(from_end)), partial,
                        before);
  }
  if (!mine.empty()) co_await join_chain(pe, backward_, from_end, combine, own[mine], partial, mine);
  if (!mine.empty() && position > 0)
    co_await join_chain(pe, forward_, position, combine, own[mine], own, mine);
  if (!after.empty()) {
    co_await join_chain(pe, forward_, position, combine, partial.sent(forward_.outgoing(position)), partial,
                        after);
  }
}

}  // namespace wsesim
