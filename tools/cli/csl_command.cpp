// wsesim csl: runs a command with our cslc and cs_python first on PATH.
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "kernels/csl/runtime/toolkit.hpp"
#include "sim/core/text.hpp"
#include "sim/run/output/run_outputs.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/csl_settings.hpp"

namespace wsesim {
namespace {

std::string shell_word(const std::string& text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

class CslCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.rest("COMMAND", command_, "After --: the command to run, with its arguments");
    arguments.texts("--set", settings_.overrides,
                    "KEY=VALUE: a key of the machine, run or output. May be repeated");
    arguments.text("-o,--output", settings_.output,
                   "The HDF5 file in which to store the last program that ran");
    arguments.flag("--env", prints_environment_, "Print the shell lines that do the same, and run nothing");
  }

  ExitCode run() override {
    if (command_.empty() != prints_environment_)
      throw InputError("expected either --env or a command, as in `wsesim csl -- bash commands.sh`");
    settings_.folder = std::filesystem::current_path();
    // A mistyped key is refused now, and not from deep inside the command.
    Setting any_program = Setting::map();
    any_program.set("layout", Setting::scalar("layout.csl"));
    check_outputs(read_config(settings_.config_for(any_program), builtin_registry()));

    if (prints_environment_) {
      fmt::print("export PATH={}:\"$PATH\";\nexport WSESIM={};\nexport {}={};\n",
                 shell_word(csl::tools_folder()), shell_word(csl::own_executable()), CslSettings::kVariable,
                 shell_word(settings_.as_text()));
      return ExitCode::Done;
    }
    setenv("PATH", csl::path_with_tools().c_str(), 1);
    setenv("WSESIM", csl::own_executable().c_str(), 1);
    setenv(CslSettings::kVariable, settings_.as_text().c_str(), 1);
    std::vector<char*> words;
    for (std::string& word : command_) words.push_back(word.data());
    words.push_back(nullptr);
    execvp(words[0], words.data());
    throw InputError("cannot run '{}': {}", printable(command_[0]), std::strerror(errno));
  }

 private:
  std::vector<std::string> command_;
  CslSettings settings_;
  bool prints_environment_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_csl_command() { return std::make_unique<CslCommand>(); }

}  // namespace wsesim
