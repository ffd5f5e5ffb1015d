// The arithmetic and the data that a GNN workload needs, however it is placed and scheduled.
#include "kernels/gnn/workload.hpp"
#include "kernels/host_link/host_link.hpp"
#include "sim/run/floor.hpp"

namespace wsesim {
namespace {

// Of a sparse matrix.
struct Census {
  double entries = 0;
  double rows = 0;     // Those with an entry.
  double sources = 0;  // Likewise.
};

struct Needs {
  double flops = 0;
  double combines = 0;  // As compute_floor() counts them.
  double multiplies = 0;
  double values = 0;  // Inputs and outputs.
};

// `for_each_source(row, take)` calls `take` with the source of each entry of a row.
Census census_of(std::uint32_t rows, std::size_t columns, const auto& for_each_source) {
  Census census;
  std::vector<bool> is_source(columns);
  for (std::uint32_t row = 0; row < rows; ++row) {
    const double before = census.entries;
    for_each_source(row, [&](std::uint32_t source) {
      ++census.entries;
      is_source[source] = true;
    });
    census.rows += census.entries > before ? 1 : 0;
  }
  census.sources = static_cast<double>(std::ranges::count(is_source, true));
  return census;
}

// An entry is one operation for each feature, and two with a coefficient. The first of a row could be a move.
Needs needs_of(const Aggregation& work) {
  const Census census =
      census_of(work.graph.vertices, work.graph.vertices, [&](std::uint32_t row, auto take) {
        for (const VertexId source : work.graph.sources_of(row)) take(index_of(source));
      });
  return {census.entries * work.features * (work.has_coefficients() ? 2 : 1),
          (census.entries - census.rows) * work.features, 0, (census.sources + census.rows) * work.features};
}

// Each layer takes the cheaper of its two orders. Padding needs nothing.
Needs needs_of(const layers::Model& model, const Batch& batch) {
  Needs needs;
  for (int index = 0; index < model.depth(); ++index) {
    const layers::Layer& layer = model.layers[index];
    const std::uint32_t nodes = batch.within[model.output_hops(index)];
    double outputs = 0;
    const Census census = census_of(nodes, batch.vertex.size(), [&](std::uint32_t node, auto take) {
      if (batch.vertex[node] == Batch::kPadding) return;
      ++outputs;
      for (const layers::Term term : model.terms(index, batch, node)) {
        if (batch.vertex[term.source] != Batch::kPadding) take(term.source);
      }
    });
    const bool is_sage = layer.type == layers::LayerType::Sage;
    const double each_entry = is_sage && model.work.graph.weights.empty() ? 1 : 2;
    const double matrix = 1.0 * layer.in * layer.out;
    const double own = is_sage ? outputs * matrix : 0;
    needs.flops += 2 * own + std::min(2 * census.rows * matrix + each_entry * census.entries * layer.in,
                                      2 * census.sources * matrix + each_entry * census.entries * layer.out);
    needs.multiplies += own + std::min(census.rows, census.sources) * matrix;
    needs.combines += (census.entries - census.rows) * std::min(layer.in, layer.out);
    if (index == 0 && !batch.is_forest) needs.values += census.sources * layer.in;
    if (index + 1 == model.depth()) needs.values += outputs * layer.out;
  }
  return needs;
}

}  // namespace

void report_needs(const GnnWorkload& work, const RunSettings& settings, Report& report) {
  const Needs needs = work.model ? needs_of(*work.model, work.batch) : needs_of(work.aggregation);
  const bool is_f16 = work.aggregation.dtype == Type::F16 || work.aggregation.accumulate == Type::F16;
  report.useful = {needs.flops, is_f16};
  report.floor = compute_floor(settings.machine, is_f16, needs.combines, needs.multiplies);
  if (settings.data == DataHome::Host)
    raise_floor_to_link(settings.machine, is_f16 ? Type::F16 : Type::F32, std::llround(needs.values), report);
}

}  // namespace wsesim
