// wsesim run: simulates a config, prints its summary and writes its file.
#include "sim/core/computer.hpp"
#include "sim/core/text.hpp"
#include "sim/run/config/setting_edits.hpp"
#include "sim/run/output/figures.hpp"
#include "sim/run/output/file_kinds.hpp"
#include "sim/run/output/result_file.hpp"
#include "sim/run/output/statistics.hpp"
#include "sim/run/output/summary.hpp"
#include "tools/cli/config_arguments.hpp"
#include "tools/cli/progress_bar.hpp"

namespace wsesim {
namespace {

// So that a long run does not end by finding that its result has nowhere to go.
void check_outputs(const RunConfig& config) {
  for (const auto& [key, path] : config.files.written) check_writable(path, kind_written_by(key));
  if (config.settings.store_values && config.output_file.empty()) {
    print_warnings({"output.values has no effect without -o or output.file"});
  }
}

void warn_if_short_of_memory(const Report& report) {
  if (report.host_bytes <= granted_memory_bytes()) return;
  print_warnings(
      {fmt::format("this run may need {} of memory, and the host grants {}. run.numerics: false needs less",
                   with_prefix(static_cast<double>(report.host_bytes), "B"),
                   with_prefix(static_cast<double>(granted_memory_bytes()), "B"))});
}

// Nobody knows the last cycle beforehand. The lower bound fills at most half of the bar, so that it keeps
// moving.
void simulate_with_progress(Run& run) {
  const Bound* bound = tightest_bound(run.report());
  const auto least_cycles = static_cast<double>(bound != nullptr ? bound->cycles : 0);
  const auto pes = static_cast<double>(run.program().mesh().size());
  ProgressBar bar;
  run.simulate([&](const Progress& now) {
    const auto cycle = static_cast<double>(count_of(now.cycle));
    const double finished = static_cast<double>(now.finished_pes) / pes;
    bar.show(
        std::max(finished, least_cycles > 0 ? cycle / (cycle + least_cycles) : 0),
        fmt::format("cycle {}, {:.0f}% of PEs finished", with_commas(count_of(now.cycle)), 100 * finished));
  });
}

class RunCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    config_.declare(arguments);
    arguments.text("-o,--output", output_, "The HDF5 file to write");
    arguments.json_flag(json_);
  }

  ExitCode run() override {
    Setting config = config_.load();
    if (!output_.empty())
      set_dotted(config, "output.file", {.kind = Setting::Kind::Scalar, .text = output_, .origin = "-o"});
    Run run(config, builtin_registry());
    check_outputs(run.config());

    run.load();
    const std::vector<std::string>& warnings = run.report().warnings;
    const auto printed = std::ssize(warnings);
    print_warnings(warnings);
    warn_if_short_of_memory(run.report());
    simulate_with_progress(run);
    print_warnings({warnings.begin() + printed, warnings.end()});

    // The figures come first, so that they survive a full disk.
    fmt::print("{}", json_ ? to_json(run_figures(run)) : to_text(run_summary(run)));
    std::fflush(stdout);
    run.require_verified();
    if (const std::string& path = run.config().output_file; !path.empty()) {
      Hdf5Writer file;
      add_run(file, run);
      file.save(path, result_kind());
      if (!json_) fmt::print("Wrote {}\n", printable(path));
    }
    return ExitCode::Done;
  }

 private:
  ConfigArguments config_;
  std::string output_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace wsesim
