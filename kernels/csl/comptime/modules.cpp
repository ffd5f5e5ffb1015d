// Modules, their globals, and the order in which a layout or a PE's file is worked through.
#include <algorithm>

#include "kernels/csl/comptime/evaluator.hpp"

namespace wsesim::csl {
namespace {

using State = Module::Global::State;

bool names_a_local(const Node* node) {
  for (std::vector open{node}; !open.empty();) {
    const Node* next = open.back();
    open.pop_back();
    if (next == nullptr) continue;
    if (next->kind == Node::Kind::Local) return true;
    open.insert(open.end(), next->children.begin(), next->children.end());
  }
  return false;
}

bool is_generic(const Node& function) {
  return names_a_local(function.children[0]) ||
         std::ranges::any_of(function.from(3), [](const Node* parameter) {
           return parameter->children[0] == nullptr || parameter->has(Node::kComptime) ||
                  names_a_local(parameter->children[0]);
         });
}

}  // namespace

void Evaluator::note_imports(CompileError& error, const Module* module) {
  for (; module != nullptr && module->importer != nullptr; module = module->importer)
    error.add_note(module->imported_at, "imported here");
}

Module& Evaluator::import(const SyntaxTree& tree, const Value& parameters, Position at) {
  constexpr int kDeepestImport = 64;
  constexpr std::int64_t kStepsForAGlobal = 10;
  const Module* importer = now_ != nullptr ? &now_->module : nullptr;
  int depth = 0;
  for (const Module* each = importer; each != nullptr; each = each->importer) ++depth;
  if (depth > kDeepestImport)
    fail("imports are nested more than {} deep. Does a file import itself?", kDeepestImport);
  note_effect();
  count_steps(kStepsForAGlobal * (10 + std::ssize(tree.globals)));
  const Type& given = *parameters.type;
  if (given.kind != Type::Kind::Struct || (given.is_tuple() && !given.fields.empty()))
    throw CompileError(
        at, fmt::format("parameters are given as a struct with names, not as '{}'", name_of(&given)));

  const std::string prefix =
      importer == nullptr ? "" : fmt::format("{}{}.", importer->prefix, now_->node.text);
  Module& module = modules_.emplace_back(
      Module{&tree, prefix, importer, at, std::vector<Module::Global>(tree.globals.size())});
  for (std::size_t index = 0; index < given.fields.size(); ++index) {
    const std::string_view name = given.fields[index].name;
    const auto found = tree.global_by_name.find(name);
    if (found != tree.global_by_name.end() && tree.globals[found->second]->has(Node::kParam)) {
      module.globals[found->second].given = parameters.parts[static_cast<std::int64_t>(index)];
      module.globals[found->second].given_at = at;
    } else if (!tree.file->is_library) {
      workspace.warn(at, fmt::format("{} has no param '{}'", tree.file->path, name));
    }
  }
  return module;
}

Value Evaluator::top_parameters() {
  std::vector<std::string_view> names;
  std::vector<Value> values;
  for (const auto& [name, number] : workspace.options.params) {
    names.push_back(name);
    values.push_back(integer(number));
  }
  for (const auto& [name, number] : workspace.options.colors) {
    if (number < 0 || number >= kMaxColors) throw InputError("the colour '{}' cannot be {}", name, number);
    names.push_back(name);
    values.push_back({types.color, number});
  }
  return struct_value(names, std::move(values));
}

Module::Global& Evaluator::global(Module& module, int index) {
  Module::Global& global = module.globals[index];
  if (global.state == State::Ready) return global;
  const Node& node = *module.tree->globals[index];
  if (global.state == State::Resolving) fail("the value of '{}' depends on itself", node.text);
  const Position use = here();
  const Stage outer = stage;
  global.state = State::Resolving;
  try {
    const Activation activation(*this, module, node, true);
    node_ = &node;
    if (stage == Stage::Functions) stage = Stage::Globals;
    global.storage = {.name = module.prefix + std::string(node.text),
                      .at = node.at,
                      .is_const = node.has(Node::kConst),
                      .is_global = true};
    node.kind == Node::Kind::Function ? resolve_function(module, node, global)
                                      : resolve_variable(module, node, global);
  } catch (CompileError& error) {
    global.state = State::Untouched;
    stage = outer;
    if (use.file != node.at.file || node.has(Node::kParam))
      error.add_note(use, fmt::format("'{}' is needed here", node.text));
    throw;
  }
  stage = outer;
  global.state = State::Ready;
  return global;
}

void Evaluator::resolve_variable(Module& module, const Node& node, Module::Global& global) {
  Storage& storage = global.storage;
  const Type* type = node.children[0] != nullptr ? evaluate_type(node[0]) : nullptr;
  if (global.given.type != nullptr) {
    // The command line can give only integers.
    const bool is_from_command = module.importer == nullptr && global.given.type == types.comptime_int &&
                                 global.given_at.file == nullptr && type != nullptr && !type->is_number();
    try {
      storage.value = type == nullptr   ? global.given
                      : is_from_command ? cast(global.given, type)
                                        : coerce(global.given, type);
    } catch (CompileError& error) {
      error.add_note(global.given_at, "its value is given here");
      throw;
    }
  } else if (node.children[1] != nullptr) {
    storage.value = type != nullptr ? evaluate_as(node[1], type) : evaluate(node[1]);
  } else if (node.has(Node::kParam)) {
    throw CompileError(node.at, fmt::format("the param '{}' has been given no value", node.text),
                       CompileError::Blame::Use);
  } else if (type->is_comptime_only) {
    fail("a variable of type '{}' needs a value at compile time", name_of(type));
  } else {
    storage.value = zero_of(type);
  }
  if (node.children[2] != nullptr) {
    storage.alignment = static_cast<int>(integer_of(evaluate(node[2]), 1, 1 << 15, "an alignment"));
    if (!std::has_single_bit(static_cast<unsigned>(storage.alignment)))
      fail("an alignment must be a power of two");
  }
  if (node.children[3] != nullptr) storage.section = string_of(evaluate(node[3]));
  if (node.has(Node::kExport) || node.has(Node::kExtern)) storage.name = node.text;
  if (node.children[4] != nullptr) storage.name = string_of(evaluate(node[4]));
  if (storage.is_const && storage.value.type->kind == Type::Kind::Array)
    homes_.try_emplace(&storage.value.parts.stored(), storage.value.parts, &storage);
  if (node.has(Node::kExtern)) storage.value = {};
}

void Evaluator::resolve_function(Module& module, const Node& node, Module::Global& global) {
  global.function = {&node, &module, types.generic_function};
  if (!is_generic(node)) {
    std::vector<Type::Field> parameters;
    for (const Node* parameter : node.from(3)) parameters.push_back({"", evaluate_type((*parameter)[0])});
    global.function.type =
        types.function(evaluate_type(node[0]), std::move(parameters), node.has(Node::kTask));
  }
  global.storage.name = node.children[2] != nullptr ? string_of(evaluate(node[2])) : node.text;
  global.storage.is_const = true;
  if (!node.has(Node::kExtern))
    global.storage.value = {.type = global.function.type, .target = &global.function};
}

// An extern declaration stands for the export of the same name in any module of the PE.
Module::Global* Evaluator::find_definition(const Module::Global& declared, const Node& node) {
  for (std::size_t index = 0; index < modules_.size(); ++index) {
    Module& module = modules_[index];
    for (const Node* other : module.tree->globals) {
      if (other->has(Node::kImports) && module.globals[other->slot].state == State::Untouched)
        global(module, other->slot);
      if (!other->has(Node::kExport) || other->kind != node.kind) continue;
      if (Module::Global& found = global(module, other->slot); found.storage.name == declared.storage.name)
        return &found;
    }
  }
  refuse(fmt::format("'{}' is exported by no module, and linking with other object files",
                     declared.storage.name));
}

void Evaluator::run_block(Module& module, const Node& block) {
  const Activation activation(*this, module, block, true);
  evaluate(block);
}

// A library's globals are evaluated only on use. So are, in effect, those that need what is missing here.
void Evaluator::check_globals(Module& module) {
  for (const Node* node : module.tree->globals) {
    const bool is_needed = node->has(Node::kImports) || node->has(Node::kExport);
    if (!is_needed && (module.tree->file->is_library || node->kind == Node::Kind::Function)) continue;
    try {
      Module::Global& found = global(module, node->slot);
      if (!node->has(Node::kExport) || stage == Stage::Layout || node->kind == Node::Kind::Function) continue;
      node_ = node;
      code.module.symbols[symbol_of(found.storage)].is_kept = true;
    } catch (const CompileError& error) {
      if (error.blame() == CompileError::Blame::Program || (is_needed && stage != Stage::Layout)) throw;
    }
  }
}

void Evaluator::set_up_modules(std::size_t& done) {
  for (; done < modules_.size(); ++done) {
    Module& module = modules_[done];
    try {
      stage = Stage::Globals;
      check_globals(module);
      stage = Stage::ComptimeBlock;
      for (const Node* block : module.tree->comptime_blocks) run_block(module, *block);
    } catch (CompileError& error) {
      note_imports(error, &module);
      throw;
    }
  }
}

void Evaluator::run_layout(const SyntaxTree& tree, const Value& parameters) {
  if (tree.layout == nullptr) throw CompileError({tree.file.get(), 1, 1}, "this file has no layout block");
  Module& module = import(tree, parameters, {});
  run_block(module, *tree.layout);
  node_ = tree.layout;
  if (!layout.rectangle) fail("the layout never calls @set_rectangle");
  if (const std::optional<Coord> pe = layout.pe_without_code())
    fail("the layout never calls @set_tile_code for PE {}", *pe);
  if (std::ranges::find(layout.families, &tree, &Family::tree) != layout.families.end()) return;
  check_globals(module);
  stage = Stage::ComptimeBlock;
  for (const Node* block : tree.comptime_blocks) run_block(module, *block);
}

void Evaluator::compile_pe(const SyntaxTree& tree, const Value& parameters, Position at) {
  stage = Stage::Globals;
  code.module.half = workspace.half->scalar;
  import(tree, parameters, at);
  write_out();
}

// Writes each function that can be reached, and each symbol's contents. Any of them may bring up more.
void Evaluator::write_out() {
  std::size_t modules_done = 0;
  std::size_t symbols_done = 0;
  std::vector<int> wanted;
  do {
    set_up_modules(modules_done);
    stage = Stage::Functions;
    while (!wanted.empty()) {
      const int instance = wanted.back();
      wanted.pop_back();
      if (code.module.functions[instance].is_written) continue;
      write_instance(instance);
      for (const ir::Instruction& each : code.module.functions[instance].instructions) {
        if (each.op == ir::Op::Call) wanted.push_back(static_cast<int>(each.number));
      }
    }
    for (; symbols_done < symbol_storages_.size(); ++symbols_done)
      write_initial(symbol_storages_[symbols_done]->value, 0, static_cast<int>(symbols_done));
    for (int index = 0; const ir::Function& function : code.module.functions) {
      if (function.is_root && !function.is_written) wanted.push_back(index);
      ++index;
    }
    std::ranges::reverse(wanted);
  } while (!wanted.empty() || modules_done < modules_.size());
  for (const auto& [storage, symbol] : symbols_) code.module.symbols[symbol].escapes = storage->escapes;
}

}  // namespace wsesim::csl
