// Rough cycles, and the SRAM, of the ways to tile one replica of the grid mapping. They only rank plans:
// reported cycles always come from running it.
#pragma once

#include <optional>

#include "kernels/gnn/mappings/grid/blocks.hpp"
#include "kernels/gnn/mappings/grid/census.hpp"

namespace wsesim {

// The tiers of the columns, or of the rows.
struct LineEstimate {
  TierDepths depths;
  int items = 0;       // The most vertices that pass one PE.
  int far_items = 0;   // The part of them that is in the first tier.
  double steps = 0;    // The cycles of that PE's datapath, if each vertex were one wavelet.
  double latency = 0;  // The cycles that going through the tiers once adds to that.
};

// The most that any PE or line of a replica has.
struct ReplicaPeaks {
  Mesh replica;
  int features = 0;
  std::int64_t owned = 0;
  std::int64_t entries = 0;
  std::int64_t rows_used = 0;
  LineEstimate sources;
  LineEstimate rows;
};

struct TilingEstimate {
  GridTiling tiling;
  double cycles = 0;            // If no PE waited for another's entries.
  double entry_cycles = 0;      // Of one entry, over all tiles.
  double waited_entries = 0;    // What source ranges add to the fullest PE's.
  std::int64_t bytes_over = 0;  // Beyond the SRAM.

  // The least is the best.
  std::pair<std::int64_t, double> score() const {
    return {bytes_over, cycles + waited_entries * entry_cycles};
  }
};

class GridEstimator {
 public:
  // The choices' replicas are not looked at.
  GridEstimator(const Aggregation& work, EdgeLoop loop, const Machine& machine, GridChoices choices);

  // With the best tiers. `replicas` is how many lie across and down.
  ReplicaPeaks peaks(const Census& census, Mesh replicas) const;
  // What they are likely to be once the placement has been annealed for these replicas.
  ReplicaPeaks annealed_peaks(Mesh replicas) const;

  // Every tiling that is worth a look.
  std::vector<TilingEstimate> tilings(const ReplicaPeaks& peaks) const;

 private:
  ReplicaPeaks peaks(Mesh replicas, std::int64_t owned, std::int64_t entries, const TierPeaks& sources,
                     const TierPeaks& destinations) const;
  TilingEstimate fitted(const ReplicaPeaks& peaks, int tile, bool compact, std::optional<int> rounds) const;
  void add_cycles(const ReplicaPeaks& peaks, TilingEstimate& estimate) const;

  const Aggregation& work_;
  EdgeLoop loop_;
  const Machine& machine_;
  GridChoices choices_;
};

}  // namespace wsesim
