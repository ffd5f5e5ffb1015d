// One aggregation with `run.data: host`. A graph that is too large for the mesh goes in windows: runs of
// destinations, each with the sources that it reads. A window is placed and mapped as a graph of its own.
#pragma once

#include <memory>

#include "kernels/gnn/gnn.hpp"
#include "kernels/gnn/job.hpp"
#include "kernels/gnn/ops/edge_loop.hpp"

namespace wsesim::layers {

// All must outlive the job, which resolves each `auto` that all windows share.
struct AggregationKeys {
  const Aggregation& work;
  const MappingKeys& mapping;
  const PlacementConfig& placement;
  EdgeLoop edge_loop;
  StreamKeys& streams;
};

std::unique_ptr<Job> make_aggregation_job(const AggregationKeys& keys);

}  // namespace wsesim::layers
