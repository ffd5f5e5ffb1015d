// An array job for a cluster's scheduler. Each of its tasks runs one shard of the sweep.
#pragma once

#include <string>
#include <vector>

#include "sim/run/output/files.hpp"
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
  std::optional<int> max_array_size;  // By default, where that is less than a sweep may ask for.
};

// Throws an InputError that lists the names.
Scheduler scheduler_named(const std::string& name);

// As many as the settings ask for, but no more than there are points or than an array may have.
int task_count(const Scheduler& scheduler, const SchedulerSettings& settings, std::size_t points);

// The script runs `command`, with --shard added, in `folder`.
std::string job_script(const Scheduler& scheduler, const SchedulerSettings& settings,
                       const std::string& folder, const std::vector<std::string>& command);

FileKind job_script_kind();

// A line for the shell. It submits from `log_folder`, where schedulers then put a job's output.
std::string submit_line(const Scheduler& scheduler, const std::string& script, const std::string& log_folder);

}  // namespace wsesim
