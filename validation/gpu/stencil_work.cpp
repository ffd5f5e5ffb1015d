#include "validation/gpu/stencil_work.hpp"

#include <algorithm>
#include <set>

#include "kernels/stencil/schedule/rotation.hpp"

namespace wsesim::gpu {
namespace {

Term::Kind term_kind(stencil::Node::Kind kind) {
  using enum stencil::Node::Kind;
  switch (kind) {
    case Number: return Term::Constant;
    case Read: return Term::Load;
    case Negate: return Term::Negate;
    case Add: return Term::Add;
    case Subtract: return Term::Subtract;
    case Multiply: return Term::Multiply;
    default: return Term::Divide;
  }
}

// An input along one axis stays in cache, and a plain copy trades buffers.
Demand sweep_demand(const stencil::Workload& work, const stencil::Stage& written) {
  const stencil::Stage stage = stencil::without_trades(work, written);
  const std::vector<stencil::Box> regions = stage.node_regions();
  std::set<int> fields;
  double loads = 0;
  for (std::size_t index = 0; index < regions.size(); ++index) {
    const stencil::Node& node = stage.nodes[index];
    if (node.kind != stencil::Node::Kind::Read || regions[index].empty() || work.fields[node.index].along)
      continue;
    fields.insert(node.index);
    ++loads;
  }
  const bool reduces = stage.kind == stencil::Stage::Kind::Reduce;
  const auto cells = static_cast<double>(work.whole().cells());
  const double bytes = work.precision == stencil::Precision::F16 ? 2 : 4;
  return {.kind = reduces ? DemandKind::Reduction : DemandKind::Stencil,
          .bytes = cells * bytes * static_cast<double>(fields.size() + (reduces ? 0 : stage.outputs.size())),
          .items = cells,
          .reads = cells * loads,
          .read_bytes = bytes};
}

}  // namespace

bool can_be_timed(const stencil::Workload& work) {
  using stencil::Boundary;
  const auto is_plain = [](const stencil::Field& field) {
    return !field.along && std::ranges::all_of(field.boundaries, [](Boundary each) {
      return each == Boundary::Fixed || each == Boundary::Zero;
    });
  };
  const auto is_arithmetic = [](const stencil::Node& node) {
    return node.kind <= stencil::Node::Kind::Divide;
  };
  return work.precision == stencil::Precision::F32 && work.stages.size() == 1 &&
         std::ranges::all_of(work.fields, is_plain) &&
         std::ranges::all_of(work.stages[0].nodes, is_arithmetic);
}

// A reduction comes first, since the whole then has the error of that kind.
Demand stencil_demand(const stencil::Workload& work) {
  std::vector<Demand> parts;
  for (const stencil::Stage& stage : work.stages) {
    if (stage.sweeps()) parts.push_back(sweep_demand(work, stage));
    if (stage.kind == stencil::Stage::Kind::Points)
      parts.push_back({.kind = DemandKind::Stencil, .bytes = 4, .items = 1});
  }
  if (work.until) parts.push_back({.kind = DemandKind::RoundTrip});
  std::ranges::stable_partition(parts, [](const Demand& part) { return part.kind == DemandKind::Reduction; });
  Demand demand = parts.front();
  demand.parts.assign(parts.begin() + 1, parts.end());
  return demand;
}

StencilWork stencil_work(const stencil::Workload& written) {
  // The contiguous axis must be a long one.
  const stencil::Workload work = written.grid[2] == 1 ? written.transposed({0, 2, 1}) : written;
  // Fields are numbered by name, so that the order of a config's keys does not change the hash.
  const auto number_of = [&](const stencil::Field& field) {
    return static_cast<int>(
        std::ranges::count_if(work.fields, [&](const auto& other) { return other.name < field.name; }));
  };
  StencilWork result{.grid = work.grid, .fields = static_cast<int>(work.fields.size())};
  for (const stencil::Node& node : work.stages[0].nodes) {
    result.terms.push_back({.kind = term_kind(node.kind),
                            .constant = static_cast<float>(node.number),
                            .field = number_of(work.fields[node.index]),
                            .offset = node.offset,
                            .left = std::max(node.left, 0),
                            .right = std::max(node.right, 0)});
  }
  for (const auto& [field, root, cells] : work.stages[0].outputs)
    result.updates.push_back({number_of(work.fields[field]), root, cells.low, cells.high});
  std::ranges::sort(result.updates, {}, &FieldUpdate::field);
  return result;
}

}  // namespace wsesim::gpu
