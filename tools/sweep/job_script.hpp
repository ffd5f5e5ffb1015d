// An array job for a cluster's scheduler. Each of its tasks runs one shard of the sweep.
#pragma once

#include <string>
#include <vector>

#include "tools/sweep/sweep_file.hpp"

namespace wsesim {

struct Scheduler {
  std::string name;
  std::string submit_program;
  std::string directive;             // What starts a header line.
  std::vector<std::string> options;  // Those that every job gets.
  std::string array_option;          // The range of indices follows it.
  int first_index;
  std::string index_variable;
};

// Throws an InputError that lists the names.
Scheduler scheduler_named(const std::string& name);

// The script runs `command`, with --shard added, in `folder`.
std::string job_script(const Scheduler& scheduler, const SchedulerSettings& settings,
                       const std::string& folder, const std::vector<std::string>& command);

// A line for the shell. It submits from `log_folder`, where schedulers then put a job's output.
std::string submit_line(const Scheduler& scheduler, const std::string& script, const std::string& log_folder);

}  // namespace wsesim
