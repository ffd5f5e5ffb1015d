#include "kernels/csl/comptime/layout.hpp"

#include <algorithm>

namespace wsesim::csl {
namespace {

bool is_plain_number(const Value& value) { return value.type->is_number() && value.target == nullptr; }

template <class Change>
Value with_numbers_changed(Value value, Change& change) {
  if (is_plain_number(value)) change(value);
  if (!value.parts) return value;
  std::vector<Value> parts;
  for (const Value& part : value.parts.stored()) parts.push_back(with_numbers_changed(part, change));
  value.parts = Parts(std::move(parts));
  return value;
}

}  // namespace

Value Family::parameters_of(std::size_t member, Formulas& formulas) const {
  std::size_t next = 0;
  int inputs = 0;
  auto change = [&](Value& number) {
    const std::vector<Wide>& column = differing[next++];
    if (column.empty()) return;
    number.bits = column[member];
    number.formula = formulas.input(inputs++);
  };
  return with_numbers_changed(parameters, change);
}

void Family::differing_numbers(std::size_t member, std::vector<Wide>& numbers) const {
  numbers.clear();
  for (const std::vector<Wide>& column : differing) {
    if (!column.empty()) numbers.push_back(column[member]);
  }
}

void Layout::take_apart(const Value& value) {
  const auto add = [&](const auto& part) { key_.append(reinterpret_cast<const char*>(&part), sizeof part); };
  if (is_plain_number(value)) {
    numbers_.push_back(value.bits);
  } else if (value.parts) {
    add(value.type);
    add(value.parts.stored().size());
    for (const Value& part : value.parts.stored()) take_apart(part);
  } else {
    add(std::array{static_cast<std::uint64_t>(value.bits), reinterpret_cast<std::uint64_t>(value.target)});
  }
}

bool Layout::set_code(Coord pe, const SyntaxTree& tree, const Value& parameters, Position at) {
  has_code_.resize(rectangle->size());
  const std::size_t index = rectangle->index(pe);
  if (has_code_[index]) return false;
  has_code_[index] = true;

  key_ = tree.file->path;
  numbers_.clear();
  take_apart(parameters);
  const auto [entry, is_new] = family_by_key_.try_emplace(key_, families.size());
  if (is_new)
    families.push_back(
        {&tree, parameters, at, {}, numbers_, std::vector<std::vector<Wide>>(numbers_.size())});
  Family& family = families[entry->second];
  for (std::size_t number = 0; number < numbers_.size(); ++number) {
    std::vector<Wide>& column = family.differing[number];
    if (column.empty() && numbers_[number] == family.first_numbers[number]) continue;
    column.resize(family.members.size(), family.first_numbers[number]);
    column.push_back(numbers_[number]);
  }
  family.members.push_back(static_cast<std::uint32_t>(index));
  return true;
}

bool Layout::set_color(Coord pe, int color, const ColorConfig& config, Position at) {
  colors.of_pe[color].resize(rectangle->size());
  std::uint32_t& number = colors.of_pe[color][rectangle->index(pe)];
  if (number != 0) return false;
  const auto [entry, is_new] = config_numbers_.try_emplace(config, colors.configs.size());
  if (is_new) colors.configs.emplace_back(config, at);
  number = entry->second;
  return true;
}

std::optional<Coord> Layout::pe_without_code() const {
  const std::size_t index = std::find(has_code_.begin(), has_code_.end(), false) - has_code_.begin();
  return index < rectangle->size() ? std::optional(rectangle->coord(index)) : std::nullopt;
}

int Layout::find_export(std::string_view name) const {
  const auto found =
      std::ranges::find_if(exports, [&](const Export& each) { return each.name.name == name; });
  return found == exports.end() ? -1 : static_cast<int>(found - exports.begin());
}

}  // namespace wsesim::csl
