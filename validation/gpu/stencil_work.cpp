#include "validation/gpu/stencil_work.hpp"

#include <algorithm>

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
    case Divide: break;
  }
  return Term::Divide;
}

}  // namespace

StencilWork stencil_work(const stencil::Workload& written) {
  // The contiguous axis must be a long one.
  const stencil::Workload work = written.grid[2] == 1 ? written.transposed({0, 2, 1}) : written;
  // Fields are numbered by name, so that the order of a config's keys does not change the hash.
  const auto number_of = [&](const stencil::Field& field) {
    return static_cast<int>(
        std::ranges::count_if(work.fields, [&](const auto& other) { return other.name < field.name; }));
  };
  StencilWork result{.grid = work.grid, .fields = static_cast<int>(work.fields.size())};
  for (const stencil::Node& node : work.nodes) {
    result.terms.push_back({.kind = term_kind(node.kind),
                            .constant = static_cast<float>(node.number),
                            .field = number_of(work.fields[node.field]),
                            .offset = node.offset,
                            .left = std::max(node.left, 0),
                            .right = std::max(node.right, 0)});
  }
  for (const stencil::Field& field : work.fields) {
    if (field.update == stencil::kNoNode) continue;
    result.updates.push_back({number_of(field), field.update, field.updated.low, field.updated.high});
  }
  std::ranges::sort(result.updates, {}, &FieldUpdate::field);
  return result;
}

}  // namespace wsesim::gpu
