#include "kernels/csl/comptime/builtins/builtin.hpp"

#include <algorithm>

namespace wsesim::csl {
namespace {

const Builtin* find_builtin(std::string_view name) {
  static const std::unordered_map<std::string_view, Builtin> all = [] {
    std::unordered_map<std::string_view, Builtin> by_name;
    for (const auto family : {language_builtins, layout_builtins, task_builtins, descriptor_builtins,
                              operation_builtins, export_builtins, library_builtins}) {
      for (const Builtin& builtin : family()) by_name.emplace(builtin.name, builtin);
    }
    return by_name;
  }();
  const auto found = all.find(name);
  return found == all.end() ? nullptr : &found->second;
}

void check_place(const Evaluator& e, const Builtin& builtin) {
  using enum Builtin::Where;
  const bool in_block = e.stage == Evaluator::Stage::ComptimeBlock && e.is_comptime();
  switch (builtin.where) {
    case Anywhere: break;
    case Layout:
      if (e.stage != Evaluator::Stage::Layout) e.fail("{} belongs in the layout block", builtin.name);
      break;
    case ComptimeBlock:
      if (!in_block) e.fail("{} belongs in a top-level comptime block", builtin.name);
      break;
    case RunTime:
      if (e.is_comptime()) e.fail("{} cannot be evaluated at compile time", builtin.name);
      break;
    case ComptimeBlockOrRunTime:
      if (e.is_comptime() && !in_block)
        e.fail("{} belongs in run-time code or a top-level comptime block", builtin.name);
  }
}

}  // namespace

Value call_builtin(Evaluator& e, const Node& node) {
  if (node.cached_for == nullptr) {
    const bool is_private = node.text.starts_with("@wsesim_") && !node.at.file->is_library;
    node.cached_for = is_private ? nullptr : find_builtin(node.text);
    if (node.cached_for == nullptr) e.fail("the builtin {} does not exist, or is not supported", node.text);
  }
  const Builtin& builtin = *static_cast<const Builtin*>(node.cached_for);
  const int given = static_cast<int>(node.children.size());
  if (given < builtin.least_arguments || given > builtin.most_arguments) {
    const int wanted = std::clamp(given, builtin.least_arguments, builtin.most_arguments);
    const char* bound = builtin.least_arguments == builtin.most_arguments ? ""
                        : given < wanted                                  ? "at least "
                                                                          : "at most ";
    e.fail("{} takes {}{} arguments, but {} are given", node.text, bound, wanted, given);
  }
  check_place(e, builtin);
  if (builtin.where != Builtin::Where::Anywhere) e.note_effect();
  return builtin.evaluate({e, node});
}

Settings::Settings(Evaluator& evaluator, Value fields, std::string_view owner)
    : e_(evaluator), fields_(std::move(fields)), owner_(owner) {
  const Type& type = *fields_.type;
  if (type.kind != Type::Kind::Struct || (type.is_tuple() && !type.fields.empty()) || type.fields.size() > 64)
    e_.fail("the settings of {} are a struct with names, not '{}'", owner, name_of(&type));
}

const Value* Settings::take(std::string_view name) {
  const int index = fields_.type->find_field(name);
  if (index < 0) return nullptr;
  taken_ |= std::uint64_t{1} << index;
  return fields_.parts[index].type == e_.types.void_type ? nullptr : &fields_.parts[index];
}

bool Settings::flag(std::string_view name) {
  const Value* value = take(name);
  return value != nullptr && e_.truth_of(*value);
}

int Settings::integer(std::string_view name, int least, int most, int otherwise) {
  const Value* value = take(name);
  return value == nullptr ? otherwise : static_cast<int>(e_.integer_of(*value, least, most, name));
}

int Settings::choice(std::string_view name, std::initializer_list<std::string_view> choices) {
  const Value* value = take(name);
  if (value == nullptr) return -1;
  Settings flags(e_, *value, name);
  int chosen = -1;
  for (int index = 0; const std::string_view each : choices) {
    if (flags.flag(each) && std::exchange(chosen, index) >= 0) e_.fail("'{}' takes only one choice", name);
    ++index;
  }
  flags.finish();
  return chosen;
}

void Settings::finish() const {
  const std::size_t left = std::countr_one(taken_);
  if (left < fields_.type->fields.size())
    e_.fail("the setting '{}' of {} does not exist, or is not supported", fields_.type->fields[left].name,
            owner_);
}

}  // namespace wsesim::csl
