// wsesim collect: gathers the points of a sweep into one table.
#include <sstream>

#include "sim/core/text.hpp"
#include "sim/run/output/files.hpp"
#include "tools/cli/command.hpp"
#include "tools/sweep/table.hpp"

namespace wsesim {
namespace {

constexpr std::size_t kMostListed = 20;

void print_some(const std::vector<std::string>& lines) {
  for (std::size_t i = 0; i < lines.size() && i < kMostListed; ++i) fmt::print("  {}\n", lines[i]);
  if (lines.size() > kMostListed) fmt::print("  and {} more, in the table\n", lines.size() - kMostListed);
}

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream >> std::ws, word, ',');) words.push_back(word);
  return words;
}

class CollectCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.required_text("DIR", folder_, "The folder of a sweep");
    arguments.text("--pareto", objectives_,
                   "Columns to minimise, such as cycles,pes. Put max: before one to maximise it");
  }

  ExitCode run() override {
    const SweepFolder folder(folder_);
    const PointList list = folder.read_list();
    std::vector<PointRecord> records;
    std::vector<Status> statuses;
    std::vector<std::string> without_result;
    for (const ListedPoint& point : list.points) {
      const PointRecord& record = records.emplace_back(folder.read(point.id, list.check_only));
      if (statuses.emplace_back(record.status) != Status::Ok)
        without_result.push_back(list.describe(point, record));
    }
    SweepTable table = make_table(list, records);
    std::vector<std::string> front;
    if (!objectives_.empty()) {
      for (const std::size_t row : mark_pareto_front(table, split_at_commas(objectives_))) {
        front.push_back(list.describe(list.points[row]));
      }
    }
    const FileKind csv{"a sweep's table", [](const std::string& path) {
                         return read_start(path, 1 << 16).find("status,") != std::string::npos;
                       }};
    write_file(folder.path("results.csv"), csv, to_csv(table));
    save_hdf5(table, folder.path("results.h5"));

    fmt::print("{} points{}: {}\n", records.size(), list.check_only ? ", only checked" : "", tally(statuses));
    print_some(without_result);
    if (!objectives_.empty())
      fmt::print("On the Pareto front of {}: {}\n", join(table.objectives), front.size());
    print_some(front);
    fmt::print("Wrote {} and {}\n", folder.path("results.csv"), folder.path("results.h5"));
    return ExitCode::Done;
  }

 private:
  std::string folder_;
  std::string objectives_;
};

}  // namespace

std::unique_ptr<Subcommand> make_collect_command() { return std::make_unique<CollectCommand>(); }

}  // namespace wsesim
