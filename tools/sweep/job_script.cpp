#include "tools/sweep/job_script.hpp"

#include <algorithm>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

// The default of MaxArraySize in slurm.conf(5), which allows the indices 0 to 1,000.
constexpr int kSlurmMaxArraySize = 1001;

// Every version has written this line, so it also tells our scripts from a user's.
constexpr const char* kUnbindLine =
    "unset OMP_PLACES OMP_PROC_BIND  # They would put every point on the same core.";

std::vector<Scheduler> schedulers() {
  return {{"slurm",
           "sbatch",
           "#SBATCH",
           {"--job-name=wsesim"},
           "--array=",
           0,
           "SLURM_ARRAY_TASK_ID",
           kSlurmMaxArraySize},
          {"sge", "qsub", "#$", {"-N wsesim", "-S /bin/bash", "-cwd"}, "-t ", 1, "SGE_TASK_ID"},
          {"pbs", "qsub", "#PBS", {"-N wsesim", "-S /bin/bash", "-r y"}, "-J ", 0, "PBS_ARRAY_INDEX"},
          {"nqsv", "qsub", "#PBS", {"-N wsesim"}, "-t ", 0, "PBS_SUBREQNO"}};
}

std::string shell_word(const std::string& text) {
  // Grid Engine looks for directives on every line, quoted or not.
  if (text.find('\n') != std::string::npos)
    throw InputError("a path in a job script cannot hold a line break: {}", text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

}  // namespace

Scheduler scheduler_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Scheduler& scheduler : schedulers()) {
    if (names.emplace_back(scheduler.name) == lower_case(name)) return scheduler;
  }
  throw InputError("--scheduler: '{}' is not known. {}", name, suggest(name, names));
}

int task_count(const Scheduler& scheduler, const SchedulerSettings& settings, std::size_t points) {
  const std::int64_t allowed =
      settings.max_array_size.value_or(scheduler.max_array_size.value_or(settings.tasks));
  return static_cast<int>(
      std::min<std::int64_t>({settings.tasks, allowed, static_cast<std::int64_t>(points)}));
}

std::string job_script(const Scheduler& scheduler, const SchedulerSettings& settings,
                       const std::string& folder, const std::vector<std::string>& command) {
  // PBS Pro may refuse an array of one, and no scheduler needs it.
  const bool is_array = settings.tasks > 1;
  std::vector<std::string> header = scheduler.options;
  if (is_array) {
    header.push_back(fmt::format("{}{}-{}", scheduler.array_option, scheduler.first_index,
                                 scheduler.first_index + settings.tasks - 1));
  }
  header.insert(header.end(), settings.header.begin(), settings.header.end());

  std::vector<std::string> lines{"#!/bin/bash"};
  for (const std::string& line : header) {
    if (!line.empty()) lines.push_back(line.starts_with('-') ? scheduler.directive + " " + line : line);
  }
  lines.insert(lines.end(), {"", "set -e", "cd " + shell_word(folder)});
  lines.insert(lines.end(), settings.setup.begin(), settings.setup.end());
  lines.emplace_back(kUnbindLine);
  std::string last = "exec";
  for (const std::string& word : command) last += " " + shell_word(word);
  if (is_array) {
    last += fmt::format(" --shard \"$((${{{}:?}} + {}))/{}\"", scheduler.index_variable,
                        1 - scheduler.first_index, settings.tasks);
  }
  return join(lines, "\n") + "\n" + last + "\n";
}

FileKind job_script_kind() {
  return {"a job script", [](const std::string& path) {
            constexpr std::size_t kLongestScript = 1 << 20;
            return read_start(path, kLongestScript).find(kUnbindLine) != std::string::npos;
          }};
}

std::string submit_line(const Scheduler& scheduler, const std::string& script,
                        const std::string& log_folder) {
  return fmt::format("(cd {} && {} {})", shell_word(log_folder), scheduler.submit_program,
                     shell_word(script));
}

}  // namespace wsesim
