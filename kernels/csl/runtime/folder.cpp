// Writes and reads a compiled folder.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "kernels/csl/runtime/build.hpp"
#include "kernels/csl/runtime/message.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/run/config/yaml.hpp"
#include "sim/run/output/files.hpp"

namespace wsesim::csl {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kProgramMark = "wsesim CSL program 1\n";

// The vendor's own file of that name is replaced too, as its compiler would replace ours.
void write_json(const std::string& path, const Json& document) {
  const std::string key = document.begin().key();
  const FileKind kind{"a compiler's output", [&](const std::string& earlier) {
                        return Json::parse(read_file(earlier), nullptr, false).contains(key);
                      }};
  write_file(path, kind, document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

Json describe(const ExportedName& exported, std::size_t id) {
  constexpr std::array kKinds{"signed", "unsigned", "float", "bool", "pointer", "array", "function", "other"};
  Json symbol{{"id", id}, {"name", exported.name}, {"type", exported.type.name}};
  if (exported.type.kind != HostType::Kind::Function) {
    symbol.update({{"kind", "Var"}, {"immutable", !exported.is_mutable}});
    return symbol;
  }
  symbol.update({{"kind", "Func"}, {"inputs", Json::array()}});
  for (const HostType& parameter : exported.parameters) {
    symbol["inputs"].push_back({{"name", fmt::format("argument {}", symbol["inputs"].size() + 1)},
                                {"type", parameter.name},
                                {"class", kKinds[static_cast<int>(parameter.kind)]},
                                {"bytes", parameter.bytes}});
  }
  return symbol;
}

}  // namespace

void Build::write_folder(const std::string& folder) const {
  make_folder(folder + "/bin");
  Json given{{"params", Json::object()}, {"colors", keys.colors}};
  for (const auto& [name, value] : keys.params) given["params"][name] = std::to_string(value);
  write_json(folder + "/out.json", given);

  const Mesh rectangle = compiled.rectangle();
  Json exports{{"rpc_symbols", Json::array()},
               {"rectangle", {rectangle.width, rectangle.height}},
               {"offsets", keys.fabric_offsets}};
  for (const ExportedName& exported : compiled.exported_names())
    exports["rpc_symbols"].push_back(describe(exported, exports["rpc_symbols"].size()));
  write_json(folder + "/bin/out_rpc.json", exports);

  Keys stored = keys;
  Message program{to_yaml(store_parameters([&](Parameters& p) { stored.declare(p); })), sources.folder};
  for (const auto& [name, text] : sources.texts) program.insert(program.end(), {name, text});
  write_file(folder + "/bin/program", kind_starting_with("a compiled program", "wsesim CSL program"),
             std::string(kProgramMark) + pack(program));
  std::error_code absent;
  for (const char* stale : {"/bin/memory", "/bin/regions.json"})
    std::filesystem::remove(folder + stale, absent);
}

StoredProgram read_compiled_folder(const std::string& folder) {
  const std::string path = folder + "/bin/program";
  const std::string bytes = read_file(path);
  const std::optional<Message> fields = bytes.starts_with(kProgramMark)
                                            ? unpack(std::string_view(bytes).substr(kProgramMark.size()))
                                            : std::nullopt;
  if (!fields || fields->size() < 2)
    throw InputError("{} is damaged, or is from another version of wsesim. Run cslc again", printable(path));
  StoredProgram program{parse_yaml(fields->at(0), path), {fields->at(1)}};
  for (std::size_t name = 2; name + 1 < fields->size(); name += 2)
    program.sources.texts[fields->at(name)] = fields->at(name + 1);
  return program;
}

}  // namespace wsesim::csl
