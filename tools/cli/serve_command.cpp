// wsesim serve: what cslc and cerebras.sdk start, to compile a program and to run it.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <thread>

#include "kernels/csl/runtime/csl_kernel.hpp"
#include "kernels/csl/runtime/requests.hpp"
#include "sim/core/text.hpp"
#include "sim/run/config/yaml.hpp"
#include "sim/run/output/run_outputs.hpp"
#include "sim/run/output/summary.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/csl_settings.hpp"

namespace wsesim {
namespace {

namespace fs = std::filesystem;

// The script shares the terminal, so progress is a plain line, and a rare one.
auto progress_lines() {
  using Clock = std::chrono::steady_clock;
  return [last = Clock::now()](const Progress& now) mutable {
    if (Clock::now() - last < std::chrono::seconds(10)) return;
    last = Clock::now();
    fmt::print(stderr, "simulating: cycle {}\n", with_commas(count_of(now.cycle)));
  };
}

// Ends this process once the script has gone, even in the middle of a long simulation.
class ScriptWatcher {
 public:
  explicit ScriptWatcher(const csl::Channel& channel)
      : channel_(channel), thread_([&channel](const std::stop_token& over) {
          channel.wait_for_hang_up();
          if (!over.stop_requested()) kill(getpid(), SIGTERM);
        }) {}
  ScriptWatcher(const ScriptWatcher&) = delete;
  ScriptWatcher& operator=(const ScriptWatcher&) = delete;
  ~ScriptWatcher() {
    thread_.request_stop();
    channel_.hang_up();
  }

 private:
  const csl::Channel& channel_;
  std::jthread thread_;
};

class ServeCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.required_text("FOLDER", folder_,
                            "A folder of cslc's, whose program is run for the socket on standard input");
    arguments.rest("SCRIPT", script_, "After --: the host script's command line, for the stored config");
    arguments.flag("--compile", compiles_,
                   "Write the folder instead, from the kernel's keys on standard input");
    arguments.flag("--warnings-as-errors", refuses_warnings_, "With --compile: fail if there is a warning");
  }

  ExitCode run() override {
    folder_ = fs::absolute(folder_);
    if (compiles_) return compile();
    if (!fs::is_socket("/proc/self/fd/0"))
      throw InputError("`wsesim serve` is started by a host script. Run that with `wsesim csl -- COMMAND`");
    const csl::Channel channel(STDIN_FILENO);
    const ScriptWatcher watcher(channel);
    try {
      channel.send(simulate(channel));
      return ExitCode::Done;
    } catch (...) {
      const Error error = current_error();
      channel.send(csl::reply_of(error));
      return error.code();
    }
  }

 private:
  // Paths among the settings are relative to where `wsesim csl` was given them.
  static Run run_of(const Setting& kernel, const Registry& registry) {
    const CslSettings settings = CslSettings::from_environment();
    const fs::path here = fs::current_path();
    std::error_code gone;
    fs::current_path(settings.folder, gone);
    Run run(settings.config_for(kernel), registry);
    fs::current_path(here);
    return run;
  }

  ExitCode compile() const {
    Run run = run_of(load_yaml("-"), builtin_registry());
    run.load();
    const csl::Build& build = *std::any_cast<const csl::Build*>(run.kernel().workload());
    fmt::print("{}", build.compiled.printed());
    print_warnings(run.report().warnings);
    if (refuses_warnings_ && !run.report().warnings.empty())
      throw InputError("warnings are errors with --warnings-as-errors");
    build.write_folder(folder_);
    return ExitCode::Done;
  }

  csl::Message simulate(const csl::Channel& channel) const {
    auto [keys, sources] = csl::read_compiled_folder(folder_);
    Setting& host = keys.set("host", Setting::list());
    for (const std::string& word : script_)
      host.items.push_back({.kind = Setting::Kind::Scalar, .text = word, .folder = fs::current_path()});
    csl::Caller caller{channel, std::move(sources)};
    Registry registry = builtin_registry();
    *std::ranges::find(registry.kernels, "csl", &KernelType::name) = csl::csl_kernel(&caller);

    Run run = run_of(keys, registry);
    check_outputs(run.config());
    run.load();
    const auto shown_by_cslc = std::ssize(run.report().warnings);
    run.simulate(progress_lines());
    print_warnings({run.report().warnings.begin() + shown_by_cslc, run.report().warnings.end()});
    fmt::print(stderr, "{}", to_text(run_summary(run)));
    write_outputs(run);
    return caller.reply_to_stop.value();
  }

  std::string folder_;
  std::vector<std::string> script_;
  bool compiles_ = false;
  bool refuses_warnings_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace wsesim
