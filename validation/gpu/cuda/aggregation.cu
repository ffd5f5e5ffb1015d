// Times one aggregation, with our kernel and with cuSPARSE.
#include "validation/gpu/cuda/cusparse_baseline.cuh"

namespace wsesim::gpu {
namespace {

template <class T>
Timed time_tuned(AggregationProblem<T>& problem) {
  const DeviceArray<float> weights(problem.has_weights() ? problem.template coefficients<float>(false)
                                                         : std::vector<float>());
  const Tuned tuned =
      tuned_aggregation<T>(problem.matrix, {.weights = problem.has_weights() ? weights.data() : nullptr,
                                            .x = reinterpret_cast<const Packet<T>*>(problem.x.data()),
                                            .y = reinterpret_cast<Packet<T>*>(problem.y.data()),
                                            .row_packets = problem.row_packets,
                                            .x_pitch = problem.row_packets,
                                            .y_pitch = problem.row_packets,
                                            .max = problem.is_max(),
                                            .mean = problem.is_mean()});
  const Timing timing = measure(tuned.launch);
  problem.verify(tuned.launch, "the tuned kernel (" + tuned.variant + ")");
  return {timing, tuned.variant};
}

template <class T>
Baselines time_both(const Graph& graph, const AggregationWork& work) {
  AggregationProblem<T> problem(graph, work);
  return {time_tuned(problem), time_cusparse(problem)};
}

}  // namespace

Baselines time_aggregation(const Graph& graph, const AggregationWork& work) {
  if (graph.entries() == 0) throw std::runtime_error("the graph has no entries, so there is nothing to time");
  return work.dtype == "f16" ? time_both<__half>(graph, work) : time_both<float>(graph, work);
}

}  // namespace wsesim::gpu
