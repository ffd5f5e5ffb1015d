// Counts of a placement's blocks and lines. Those of any smaller replica follow from them nearly, without
// another pass over the entries.
#pragma once

#include "kernels/gnn/mappings/grid/lines.hpp"
#include "kernels/gnn/mappings/grid/segments.hpp"

namespace wsesim {

// [d][e]: the most vertices that a segment of depth d carries, if the next tier has depth e. With no next
// tier, e is kMaxDepth + 1.
using TierPeaks = std::array<std::array<int, kMaxDepth + 2>, kMaxDepth + 1>;

class Census {
 public:
  explicit Census(const MappingInput& input);

  const std::vector<GridReach>& reach() const { return reach_; }
  std::int64_t most_owned(Mesh replica) const { return most(owned_, replica); }
  std::int64_t most_entries(Mesh replica) const { return most(entries_, replica); }
  // The most rows that one PE has entries in, on the placement's own mesh.
  std::int64_t most_rows_used() const { return most_rows_used_; }
  TierPeaks source_peaks(Mesh replica) const { return peaks(columns_, replica.width); }
  TierPeaks destination_peaks(Mesh replica) const { return peaks(rows_, replica.height); }

 private:
  // The vertices of a line that lie wholly within each segment. Segment s of depth d is number 2^d + s.
  using Within = std::array<double, 2 << kMaxDepth>;

  static void count(Within& line, Extent span, int length);
  static TierPeaks peaks(const std::vector<Within>& lines, int folded_lines);
  std::int64_t most(const std::vector<std::int64_t>& counts, Mesh replica) const;

  Mesh mesh_;
  std::vector<GridReach> reach_;
  std::vector<std::int64_t> entries_;
  std::vector<std::int64_t> owned_;
  std::int64_t most_rows_used_ = 0;
  std::vector<Within> columns_;
  std::vector<Within> rows_;
};

}  // namespace wsesim
