// The CSV table that the CUDA program prints. A row has the columns that suit its kind, and the rest are
// empty.
#pragma once

#include <map>

#include "validation/gpu/cuda/baselines.cuh"

namespace wsesim::gpu {

class TimingTable {
 public:
  // Measures the card's copy bandwidth, and prints the header.
  TimingTable();

  // Of an aggregation, or of a stencil, for which `work` has only the type.
  void add(const std::string& hash, const std::string& name, const AggregationWork& work,
           const Demand& demand, const Baselines& times) const;
  void add(const ReductionWork& work, const Timed& timed) const;
  void add(const std::string& hash, const std::string& name, const ModelWork& work, const Extent& extent,
           const TimedModel& timed) const;

 private:
  using Cells = std::map<std::string, std::string>;  // By column.

  Cells cells_of(const Demand& demand, const Timing& timing) const;
  void print(Cells cells, const std::string& hash, const std::string& name, DemandKind kind,
             const Timed& timed) const;

  double bandwidth_;
  std::string driver_;
  cudaDeviceProp card_{};
};

}  // namespace wsesim::gpu
