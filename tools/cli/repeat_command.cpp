// wsesim repeat: runs a stored run again, and tells whether its cycles are the same.
#include "sim/core/text.hpp"
#include "sim/run/output/result_file.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/live_progress.hpp"
#include "tools/cli/run_steps.hpp"
#include "tools/cli/stored_run.hpp"

namespace wsesim {
namespace {

class RepeatCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.required_text("FILE", file_, "The HDF5 file of a run, or of a point of a sweep");
    arguments.texts("--plugin,--host", plugins_,
                    "A plug-in or host script that the run needs. May be repeated");
    arguments.text("-o,--output", output_, "The HDF5 file to write");
    arguments.json_flag(json_);
  }

  ExitCode run() override {
    StoredRun stored(file_);
    const Registry registry = builtin_registry();
    Setting config = with_progress("checking the inputs", [&] { return stored.config(plugins_, registry); });
    set_output_file(config, output_);
    Run run(config, registry);
    simulate_with_progress(run);

    const bool is_same = run.cycles() == stored.cycles();
    print_and_write(run, json_,
                    {{"repeat.same_cycles", is_same},
                     {"repeat.stored_cycles", stored.cycles()},
                     {"repeat.stored_version", stored.version()}});
    if (!is_same) {
      throw MismatchError("the cycles differ: {} in {}, by wsesim {}, and {} now, by wsesim {}",
                          with_commas(stored.cycles()), printable(file_), printable(stored.version()),
                          with_commas(run.cycles()), version());
    }
    if (!json_) fmt::print("The cycles are the same as in {}\n", printable(file_));
    return ExitCode::Done;
  }

 private:
  std::string file_;
  std::vector<std::string> plugins_;
  std::string output_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_repeat_command() { return std::make_unique<RepeatCommand>(); }

}  // namespace wsesim
