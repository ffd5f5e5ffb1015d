// wsesim check: places and loads a config, with no simulation.
#include "sim/run/output/figures.hpp"
#include "sim/run/output/summary.hpp"
#include "tools/cli/config_arguments.hpp"
#include "tools/cli/run_steps.hpp"

namespace wsesim {
namespace {

class CheckCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    config_.declare(arguments);
    arguments.json_flag(json_);
  }

  ExitCode run() override {
    Run run(config_.load(), builtin_registry());
    load_with_progress(run);
    if (run.config().files.written.contains("placement.export"))
      print_warnings({"check writes no file. `wsesim run` writes placement.export"});
    fmt::print("{}", json_ ? to_json(check_figures(run)) : to_text(check_summary(run)));
    return ExitCode::Done;
  }

 private:
  ConfigArguments config_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace wsesim
