// The `wsesim` command: parses the arguments, runs one subcommand, and turns a failure into its exit code.
#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "sim/core/text.hpp"
#include "sim/run/output/result_file.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/memory_limit.hpp"

namespace wsesim {
namespace {

// An unset variable in a script gives one, and it must not pass for an argument that was left out.
std::string refuse_empty(const std::string& value) { return value.empty() ? "its value is empty" : ""; }

class Cli11Arguments final : public Arguments {
 public:
  explicit Cli11Arguments(CLI::App& app) : app_(app) {}

  void flag(const std::string& name, bool& value, const std::string& help) override {
    app_.add_flag(name, value, help);
  }
  void text(const std::string& name, std::string& value, const std::string& help) override {
    app_.add_option(name, value, help)->check(refuse_empty);
  }
  void required_text(const std::string& name, std::string& value, const std::string& help) override {
    app_.add_option(name, value, help)->required()->check(refuse_empty);
  }
  void texts(const std::string& name, std::vector<std::string>& values, const std::string& help) override {
    app_.add_option(name, values, help)->allow_extra_args(!name.starts_with('-'));
  }
  void integer(const std::string& name, int& value, Range<int> range, const std::string& help) override {
    app_.add_option(name, value, help)->check(CLI::Range(range.least, range.most));
  }

 private:
  CLI::App& app_;
};

ExitCode dispatch(int argc, char** argv) {
  CLI::App app("A cycle-level simulator of a wafer-scale processor.", "wsesim");
  app.set_version_flag("--version", fmt::format("wsesim {}", version()));
  app.require_subcommand(0, 1);
  const std::vector<CommandType> table = commands();
  std::vector<std::string> names;
  for (const CommandType& type : table) {
    Cli11Arguments arguments(*app.add_subcommand(names.emplace_back(type.name), type.description));
    type.command->declare(arguments);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return ExitCode::Done;
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty())
      throw InputError("'{}' is not a command. {}", argv[1], suggest(argv[1], names));
    throw InputError("{}. See `wsesim {} --help`", error.what(), app.get_subcommands()[0]->get_name());
  }
  for (const CommandType& type : table) {
    if (app.got_subcommand(type.name)) return type.command->run();
  }
  fmt::print(stderr, "{}", app.help());
  return ExitCode::BadInput;
}

}  // namespace
}  // namespace wsesim

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then reported like a full disk.
  wsesim::prepare_for_memory_limit();
  try {
    const wsesim::ExitCode code = wsesim::dispatch(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw wsesim::EnvironmentError("cannot write to standard output");
    return static_cast<int>(code);
  } catch (...) {
    const wsesim::Error error = wsesim::current_error();
    std::fprintf(stderr, "error: %s\n", wsesim::printable_lines(error.what()).c_str());
    // HDF5 crashes while it tidies up at exit, if it has run out of memory.
    std::fflush(nullptr);
    std::_Exit(static_cast<int>(error.code()));
  }
}
