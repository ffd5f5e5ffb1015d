#include "kernels/stencil/schedule/rotation.hpp"

#include <map>
#include <numeric>

namespace wsesim::stencil {
namespace {

// For each field whose array is taken over, the field that takes it. Arrays hold what lies beyond the grid,
// so the two must have the same boundaries.
std::map<int, int> heirs_in(const Workload& work, const Stage& stage) {
  std::map<int, int> heirs;
  for (const Output& output : stage.outputs) {
    const int copied =
        stage.kind == Stage::Kind::Update && output.cells == work.whole() ? stage.copied_field(output) : -1;
    const Output* own = stage.update_of(copied);
    if (own == nullptr || (own != &output && stage.copied_field(*own) == copied)) continue;
    if (work.fields[copied].boundaries == work.fields[output.target].boundaries)
      heirs.try_emplace(copied, output.target);
  }
  return heirs;
}

}  // namespace

Stage without_trades(const Workload& work, const Stage& stage) {
  Stage rest = stage;
  for (const auto& [copied, heir] : heirs_in(work, stage))
    std::erase_if(rest.outputs, [target = heir](const Output& output) { return output.target == target; });
  return rest;
}

Rotation::Rotation(const Workload& work, const std::vector<std::set<int>>& in_place)
    : fields_(work.fields.size()) {
  std::iota(fields_.begin(), fields_.end(), 0);
  families_ = fields_;
  std::vector<int> held = fields_;  // What each slot holds by now.
  std::map<int, int> spares;        // By field.
  for (std::size_t index = 0; index < work.stages.size(); ++index) {
    reads_.push_back(held);
    writes_.push_back(held);
    if (work.stages[index].kind != Stage::Kind::Update) continue;
    const std::map<int, int> heirs = heirs_in(work, work.stages[index]);
    std::map<int, int> sources;  // After the stage, a slot takes the array of this one.
    for (const auto& [copied, heir] : heirs) sources[heir] = copied;
    for (const Output& output : without_trades(work, work.stages[index]).outputs) {
      const int field = output.target;
      if (!heirs.contains(field) && in_place[index].contains(field)) continue;
      if (spares.try_emplace(field, slots()).second) {
        held.push_back(slots());
        families_.push_back(slots());
        fields_.push_back(field);
      }
      int oldest = field;
      while (heirs.contains(oldest)) oldest = heirs.at(oldest);
      sources[field] = spares[field];
      sources[spares[field]] = oldest;
      writes_.back()[field] = held[spares[field]];
    }
    const std::vector<int> before = held;
    for (const auto& [slot, source] : sources) {
      held[slot] = before[source];
      std::ranges::replace(families_, int{families_[slot]}, int{families_[source]});
    }
  }
  for (int slot = 0; slot < slots(); ++slot) {
    std::vector<int>& ring = rings_.emplace_back(1, slot);
    while (held[ring.back()] != slot) ring.push_back(held[ring.back()]);
  }
}

std::vector<int> Rotation::family(int slot) const {
  std::vector<int> members;
  for (int other = 0; other < slots(); ++other) {
    if (families_[other] == families_[slot]) members.push_back(other);
  }
  return members;
}

}  // namespace wsesim::stencil
