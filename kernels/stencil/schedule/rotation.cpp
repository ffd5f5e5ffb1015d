#include "kernels/stencil/schedule/rotation.hpp"

#include <numeric>

namespace wsesim::stencil {

Rotation::Rotation(const Workload& work)
    : fields_(work.fields.size()), written_(work.fields.size(), kNotWritten) {
  constexpr int kNobody = -1;
  const int count = static_cast<int>(work.fields.size());
  const auto changes = [&](int field) {
    return work.fields[field].update != kNoNode && work.copied_field(field) != field;
  };
  const auto is_read = [&](int field) {
    return std::ranges::any_of(
        work.nodes, [&](const Node& node) { return node.kind == Node::Kind::Read && node.field == field; });
  };
  std::iota(fields_.begin(), fields_.end(), 0);
  std::vector<int> source = fields_;      // After a step, a slot takes the array of this one.
  std::vector<int> heir(count, kNobody);  // The field that takes this one's array.

  for (int field = 0; field < count; ++field) {
    if (!changes(field)) continue;
    if (const int copied = work.copied_field(field);
        copied >= 0 && changes(copied) && heir[copied] == kNobody) {
      heir[copied] = field;
      source[field] = copied;
    } else {
      written_[field] = field;
    }
  }
  for (int field = 0; field < count; ++field) {
    if (written_[field] == kNotWritten || !is_read(field)) continue;
    int oldest = field;
    while (heir[oldest] != kNobody) oldest = heir[oldest];
    source[field] = written_[field] = static_cast<int>(source.size());
    source.push_back(oldest);
    fields_.push_back(field);
  }
  for (int slot = 0; slot < std::ssize(source); ++slot) {
    std::vector<int>& ring = rings_.emplace_back(1, slot);
    while (source[ring.back()] != slot) ring.push_back(source[ring.back()]);
  }
}

}  // namespace wsesim::stencil
