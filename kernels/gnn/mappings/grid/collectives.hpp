// The grid mapping's traffic: an all-gather on every segment of every column, and a reduce-scatter on every
// segment of every row.
#pragma once

#include "kernels/collectives/all_gather.hpp"
#include "kernels/collectives/reduce_scatter.hpp"
#include "kernels/gnn/mappings/grid/blocks.hpp"

namespace wsesim {

// A PE's part in one stage of a line.
template <class Collective>
struct GridStage {
  // These three turn the PE's numbers for items into the collective's.
  Items part_of(Items range) const {
    return Items{range.first - offset, range.end - offset}.within({0, collective.items()});
  }
  ItemArray all(ItemArray array) const {
    array.first -= offset;
    return array;
  }
  ItemArray own(ItemArray array) const {
    array.first = collective.owned(position).first - own_offset;
    return array;
  }
  std::int64_t of_others() const { return collective.items() - collective.owned(position).count(); }

  const Collective& collective;
  int position = 0;
  int offset = 0;
  int own_offset = 0;  // The PE's own items in earlier stages.
};

// The rows take four colours and two queues each way. Each tier of the columns takes two more of each, and
// its colours must have switches. This is the most tiers that the machine has those for, or 1 if it lacks
// them.
int most_column_tiers(const Machine& machine);

class GridCollectives {
 public:
  // `plan` must outlive this.
  GridCollectives(const GridPlan& plan, const Machine& machine);

  void route(Program& program) const;
  // For the PE at `local` in that replica.
  GridStage<AllGather> column_stage(int replica, Coord local, int stage) const;
  GridStage<ReduceScatter> row_stage(int replica, Coord local, int stage) const;

 private:
  const GridPlan& plan_;
  // By replica and line, and then as in LineOrder::segments.
  std::vector<std::vector<AllGather>> columns_;
  std::vector<std::vector<ReduceScatter>> rows_;
};

}  // namespace wsesim
