// wsesim validate: predicts each row of tables of measurements, and gives the errors.
#include "sim/run/output/figures.hpp"
#include "sim/run/output/files.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/live_progress.hpp"
#include "validation/errors.hpp"
#include "validation/record.hpp"
#include "validation/table.hpp"

namespace wsesim {
namespace {

using namespace validation;

std::vector<Outcome> run_with_progress(const std::vector<Case>& cases, const ReplayOptions& options) {
  LiveProgress progress("validating");
  std::vector<Outcome> outcomes;
  for (const Case& row : cases) {
    progress.report(static_cast<double>(outcomes.size()) / static_cast<double>(cases.size()),
                    row.labels.where);
    outcomes.push_back(row.run(options));
  }
  return outcomes;
}

class ValidateCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("TABLE", tables_, "CSV files of measurements; by default, those that ship");
    arguments.flag("--rows", lists_rows_, "List every row as well");
    arguments.flag("--full", options_.full, "Run stencil25 at its real size, not on a small mesh");
    arguments.text("--record", record_, "Write the outcomes of the tables that ship to this CSV file");
    arguments.json_flag(json_);
  }

  ExitCode run() override {
    const FileKind kind = kind_starting_with("a record", "# Written by: wsesim validate --record");
    if (!record_.empty()) {
      if (!tables_.empty())
        throw InputError("--record is for the tables that ship. For your own, use --json");
      check_writable(record_, kind);
    }
    const std::vector<Case> cases = read_cases(read_tables(tables_), builtin_registry());
    for (const Case& row : cases) print_warnings(row.warnings);
    const std::vector<Outcome> outcomes = run_with_progress(cases, options_);
    if (!record_.empty()) write_file(record_, kind, to_record(outcomes));
    if (json_) {
      fmt::print("{}", to_json(errors_as_figures(outcomes)));
    } else {
      fmt::print("{}{}", lists_rows_ ? rows_as_text(outcomes) + "\n" : "", errors_as_text(outcomes));
    }
    return ExitCode::Done;
  }

 private:
  std::vector<std::string> tables_;
  ReplayOptions options_;
  std::string record_;
  bool lists_rows_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_validate_command() { return std::make_unique<ValidateCommand>(); }

}  // namespace wsesim
