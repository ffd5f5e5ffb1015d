#include "tests/kernels/csl/harness.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace wsesim::csl {
namespace {

const std::filesystem::path kSourceFolder = WSESIM_SOURCE_DIR;

constexpr const char* kProbe = R"(
inline fn done() void { @wsesim_unblock_commands(); }
inline fn x() u16 { return @wsesim_x(); }
inline fn y() u16 { return @wsesim_y(); }
inline fn start_timer() void { @wsesim_enable_timer(true); }
inline fn timer() u64 { return @wsesim_timer(); }
inline fn record(value: anytype) void { @wsesim_record(0, value); }
// Keeps a value from the optimiser.
noinline fn hidden(value: anytype) @type_of(value) { return value; }
)";

std::optional<std::string> text_of(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) return std::nullopt;
  std::stringstream text;
  text << file.rdbuf();
  return text.str();
}

}  // namespace

Files files_in(const std::string& folder) {
  Files files;
  for (const auto& entry : std::filesystem::directory_iterator(kSourceFolder / "tests/kernels/csl" / folder))
    files[entry.path().filename()] = *text_of(entry.path());
  return files;
}

Options options_for(const Files& files, Arch arch) {
  Options options{.file = "layout.csl", .arch = arch, .profiles = true};
  options.read_file = [files](const std::string& path) {
    return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
  };
  options.read_library = [](const std::string& path) {
    return path == "probe.csl" ? kProbe : text_of(kSourceFolder / "kernels/csl/library" / path);
  };
  return options;
}

Files on_one_pe(const std::string& code) {
  return {
      {"layout.csl",
       R"(layout { @set_rectangle(1, 1); @set_tile_code(0, 0, "pe.csl"); @export_name("main", fn() void); })"},
      {"pe.csl",
       code + "\nconst probe = @import_module(\"<probe>\");\ncomptime { @export_symbol(main); }\n"}};
}

std::string compile_error(const Files& files, ExitCode code) {
  try {
    Compiled(options_for(files), {}).load();
  } catch (const Error& error) {
    return error.code() == code ? error.what() : "another exit code";
  }
  return "it compiled";
}

Outcome run_main(const Compiled& compiled, Engine engine, int threads) {
  const Program program = compiled.load();
  program.check();
  const std::unique_ptr<Simulation> simulation =
      engine(program, {.threads = threads, .max_cycles = 100'000'000});
  const Mesh mesh = program.mesh();
  const auto registers_of = [&](Coord at) {
    std::vector<std::byte> bytes(4 * compiled.registers(at).size);
    simulation->read(at, compiled.registers(at), 0, bytes);
    return bytes;
  };
  for (std::size_t pe = 0; pe < mesh.size(); ++pe) {
    const Coord at = mesh.coord(pe);
    std::vector<std::byte> registers = registers_of(at);
    const TaskId task = compiled.prepare_launch(at, registers, "main", {});
    simulation->write(at, compiled.registers(at), 0, registers);
    simulation->activate(at, task);
  }

  Outcome outcome{simulation->advance().cycles};
  for (std::size_t pe = 0; pe < mesh.size(); ++pe) {
    const Coord at = mesh.coord(pe);
    simulation->read(at, raw(Type::U16), 0, outcome.memory.emplace_back(compiled.interface(at).data_bytes));
    outcome.blocked_pes += Compiled::takes_commands(registers_of(at)) ? 0 : 1;
  }
  outcome.waits = simulation->waits();
  outcome.records = compiled.records(simulation->take_log({0, 0}));
  outcome.profile = compiled.profile(
      [&](Coord at, Buffer buffer, std::span<std::byte> bytes) { simulation->read(at, buffer, 0, bytes); });
  return outcome;
}

Outcome run_on_one_pe(const std::string& code, const Machine& machine) {
  return run_main(Compiled(options_for(on_one_pe(code)), machine));
}

}  // namespace wsesim::csl
