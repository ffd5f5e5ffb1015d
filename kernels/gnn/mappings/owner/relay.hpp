// The program of one PE under the owner mapping: a router in software, over one-hop routes.
//
// - A data task for each link takes a header. A vector that stops here is received into that link's one
//   buffer, and accumulated. One that does not is left in the fabric.
// - A task for each output sends, one after another, the vectors that wait for it: from memory, or straight
//   from the link that they arrive on.
// - A link's data task is blocked until every output has sent its vector. The PE's own vectors are a fifth
//   input.
//
// It cannot deadlock. No task blocks on the fabric, a stop needs no more room, and a vector only ever waits
// for a link further along its own direction, or for one along y after one along x.
#pragma once

#include "kernels/gnn/mappings/owner/trees.hpp"
#include "kernels/gnn/ops/features.hpp"

namespace wsesim {

class OwnerRelay {
 public:
  // Routes, allocates and defines the tasks. `input` and `tables` must outlive this, and this the program.
  OwnerRelay(const MappingInput& input, const OwnerTables& tables, FeatureTiles tiles, Program& program,
             Coord at);
  OwnerRelay(const OwnerRelay&) = delete;
  OwnerRelay& operator=(const OwnerRelay&) = delete;

  // The y of the PE's vertices, and then its partial sums.
  Buffer sums() const { return sums_; }

 private:
  // Inputs are numbered by the direction in which their vectors travel.
  static constexpr int kOwnInput = 4;
  static constexpr int kInputs = 5;

  void allocate(PeBuilder& pe, FeatureTiles tiles);
  void connect(PeBuilder& pe, const Machine& machine);

  Task begin(Pe& pe) const;
  Task inject(Pe& pe) const;
  Task arrive(Pe& pe, int input, RelayHeader header) const;
  Task stop(Pe& pe, int input, int stop, ItemArray vector) const;
  Task request(Pe& pe, int input, RelayHeader header, bool passes_through) const;
  Task serve(Pe& pe, Direction output) const;
  Task count_stop(Pe& pe, bool is_partial) const;

  ItemArray stored(Pe& pe, int input, bool is_partial) const;
  std::uint32_t add_to(Pe& pe, int word, int change) const;

  const Aggregation& work_;
  const OwnerTables& tables_;
  int width_;
  EdgeOperation operation_;

  Buffer x_;
  Buffer sums_;
  std::array<Buffer, 2> arrivals_;  // A vector for each link, as an x and as a partial sum.
  Buffer row_scales_;
  EdgeTable edges_;
  Array<std::uint32_t> headers_;
  Array<std::uint16_t> starts_;
  Array<std::uint16_t> roots_;
  Array<std::uint32_t> state_;

  std::array<TaskId, kInputs> inputs_{};
  std::array<TaskId, 4> outputs_{};
};

}  // namespace wsesim
