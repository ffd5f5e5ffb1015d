// The `wsesim` command: parses the arguments, runs one subcommand, and turns a failure into its exit code.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <span>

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
  Cli11Arguments(CLI::App& app, std::span<char*>& words) : app_(app), words_(words) {}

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
  // CLI11 would split a word in brackets at its commas, so it never sees these.
  void rest(const std::string& name, std::vector<std::string>& values, const std::string& help) override {
    texts(name, values, help);
    const auto dashes = std::ranges::find(words_, std::string_view("--"));
    if (dashes == words_.end() || words_[1] != app_.get_name()) return;
    values.assign(dashes + 1, words_.end());
    words_ = words_.first(dashes - words_.begin());
  }
  void integer(const std::string& name, int& value, Range<int> range, const std::string& help) override {
    app_.add_option(name, value, help)->check(CLI::Range(range.least, range.most));
  }

 private:
  CLI::App& app_;
  std::span<char*>& words_;  // The command line that is left for CLI11.
};

ExitCode dispatch(int argc, char** argv) {
  CLI::App app("A cycle-level simulator of a wafer-scale processor.", "wsesim");
  app.set_version_flag("--version", fmt::format("wsesim {}", version()));
  app.require_subcommand(0, 1);
  const std::vector<CommandType> table = commands();
  std::vector<std::string> names;
  std::span words(argv, argc);
  for (const CommandType& type : table) {
    Cli11Arguments arguments(*app.add_subcommand(names.emplace_back(type.name), type.description), words);
    type.command->declare(arguments);
  }
  try {
    app.parse(static_cast<int>(words.size()), words.data());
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
    std::fputs(wsesim::labelled("error", wsesim::printable_lines(error.what())).c_str(), stderr);
    // HDF5 crashes while it tidies up at exit, if it has run out of memory.
    std::fflush(nullptr);
    std::_Exit(static_cast<int>(error.code()));
  }
}
