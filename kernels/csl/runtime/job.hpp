// What a host script has done, over all the times that it ran the program, and the report of it.
#pragma once

#include "kernels/csl/runtime/build.hpp"
#include "kernels/csl/runtime/link_account.hpp"

namespace wsesim::csl {

struct Job {
  struct Launches {
    std::int64_t count = 0;
    std::int64_t cycles = 0;  // Until the mesh stood still.
  };

  Job(const Build& built, Host& runner)
      : build(built), host(runner), link(runner.settings().machine, built.keys.channels) {}

  const Build& build;
  Host& host;
  LinkAccount link;
  int runs = 0;
  int finished_runs = 0;
  std::map<std::string, Launches> launches;                 // By function.
  std::map<std::pair<std::string, int>, LineCycles> lines;  // By file and line.

  void warn(const std::string& text);  // Once, however often it is called.
  void add_profile(const std::vector<LineCycles>& profile);
  void report() const;
};

}  // namespace wsesim::csl
