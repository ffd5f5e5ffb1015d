#include "kernels/stencil/schedule/halo.hpp"

namespace wsesim::stencil {
namespace {

int sign(int value) { return value > 0 ? 1 : value < 0 ? -1 : 0; }

// Visits the offsets at which a column is held, from that of its reader back to one hop from its owner.
void for_each_stop(Column column, bool multicast, const auto& visit) {
  while (column.dx != 0 || column.dy != 0) {
    visit(column);
    int& leg = column.dy != 0 ? column.dy : column.dx;
    leg = multicast ? 0 : leg - sign(leg);
  }
}

void for_each_remote_read(const std::vector<VectorOp>& ops, const auto& visit) {
  for (const VectorOp& op : ops) {
    if (op.a.is_remote()) visit(op.a, op.region);
    if (op.b.is_remote()) visit(op.b, op.region);
  }
}

void widen(Halo& halo, Column column, Depths depths) {
  Depths& known = halo.try_emplace(column, depths).first->second;
  known = {std::min(known.low, depths.low), std::max(known.high, depths.high)};
}

}  // namespace

Column line_of(Column column) {
  return column.dy != 0 ? Column{column.field, column.dx, sign(column.dy)}
                        : Column{column.field, sign(column.dx), 0};
}

Halo halo_of(const std::vector<VectorOp>& ops, Depths chunk, bool multicast) {
  Halo halo;
  for_each_remote_read(ops, [&](const Value& read, const Box& region) {
    const Depths depths{std::max(region.low[2], chunk.low) + read.offset[2],
                        std::min(region.high[2], chunk.high) + read.offset[2]};
    if (depths.size() <= 0) return;
    for_each_stop(Column::of(read), multicast, [&](Column stop) { widen(halo, stop, depths); });
  });
  if (!multicast) return halo;
  Halo lines;
  for (const auto& [column, depths] : halo) widen(lines, line_of(column), depths);
  for (auto& [column, depths] : halo) depths = lines[line_of(column)];
  return halo;
}

std::set<Column> streamable_columns(const std::vector<VectorOp>& ops, bool multicast) {
  std::map<Column, int> uses;
  std::map<Column, std::set<Triple>> shapes;  // By line: the different depths that are read.
  for_each_remote_read(ops, [&](const Value& read, const Box& region) {
    for_each_stop(Column::of(read), multicast, [&](Column stop) {
      ++uses[stop];
      shapes[line_of(stop)].insert({region.low[2], region.high[2], read.offset[2]});
    });
  });
  std::set<Column> columns;
  for_each_remote_read(ops, [&](const Value& read, const Box&) {
    const Column column = Column::of(read);
    if (uses[column] == 1 && (!multicast || shapes[line_of(column)].size() == 1)) columns.insert(column);
  });
  return columns;
}

}  // namespace wsesim::stencil
