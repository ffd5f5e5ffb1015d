#include "kernels/csl/comptime/workspace.hpp"

#include <algorithm>
#include <filesystem>

namespace wsesim::csl {
namespace {

// The hardware's pointers have 16 bits. A machine with more memory than they reach gets wider ones.
int pointer_bits_of(const Machine& machine) { return machine.pe.sram_bytes > 1 << 16 ? 32 : 16; }

std::string joined(const std::filesystem::path& folder, const std::string& name) {
  return (folder / name).lexically_normal().string();
}

}  // namespace

Workspace::Workspace(const Options& given, const Machine& target)
    : options(given), machine(target), types(pointer_bits_of(target)) {
  const std::string& format = options.fp16_format;
  if (format != "f16" && format != "bf16" && format != "cb16")
    throw InputError("the 16-bit float format is f16, bf16 or cb16, not '{}'", format);
  half = types.named(format);
}

const SyntaxTree* Workspace::try_load(const std::string& path, const SourceReader& read, bool is_library) {
  const std::string shown = is_library ? "<" + path + ">" : path;
  if (const auto found = trees_.find(shown); found != trees_.end()) return found->second.get();
  std::optional<std::string> text = read ? read(path) : std::nullopt;
  if (!text) return nullptr;
  files.push_back(std::make_shared<SourceFile>(SourceFile{shown, std::move(*text), is_library}));
  return trees_.emplace(shown, parse(files.back())).first->second.get();
}

const SyntaxTree& Workspace::load(const std::string& name, Position from) {
  const SyntaxTree*& tree = imports_[{from.file, &intern(name)}];
  if (tree != nullptr) return *tree;
  if (name.starts_with('<') && name.ends_with('>')) {
    const std::string bare = name.substr(1, name.size() - 2);
    const std::string path = bare.ends_with(".csl") ? bare : bare + ".csl";
    for (const std::string& folder : options.import_paths) {
      for (const std::string& each : {path, bare}) {
        if (tree == nullptr) tree = try_load(joined(folder, each), options.read_file, false);
      }
    }
    if (tree == nullptr) tree = try_load(path, options.read_library, true);
    if (tree == nullptr) {
      throw CompileError(from, fmt::format("the library {} is not supported, and is on no import path", name),
                         CompileError::Blame::Use);
    }
    return *tree;
  }
  const bool in_library = from.file != nullptr && from.file->is_library;
  const std::filesystem::path importer =
      from.file == nullptr ? "" : from.file->path.substr(in_library ? 1 : 0);
  const std::string path = joined(importer.parent_path(), name);
  tree = try_load(path, in_library ? options.read_library : options.read_file, in_library);
  if (tree == nullptr) throw CompileError(from, fmt::format("cannot read the file '{}'", path));
  return *tree;
}

const std::string& Workspace::intern(std::string_view text) {
  const auto found = strings_.find(text);
  return found != strings_.end() ? *found : *strings_.emplace(text).first;
}

int Workspace::record(const std::string& text) {
  const auto [entry, is_new] = string_numbers_.emplace(&intern(text), recorded_strings.size());
  if (is_new) recorded_strings.push_back(text);
  return entry->second;
}

void Workspace::warn(Position at, std::string_view message) {
  constexpr std::size_t kMostWarnings = 100;
  if (warnings.size() == kMostWarnings) return;
  std::string text = point_at(at, "warning", message);
  if (std::ranges::find(warnings, text) == warnings.end()) warnings.push_back(std::move(text));
}

}  // namespace wsesim::csl
