#include "sim/core/host.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include "sim/core/error.hpp"

namespace wsesim {
namespace {

std::int64_t peak_bytes_of(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return std::int64_t{usage.ru_maxrss} * 1024;
}

// A script that builds the command and then becomes it hands on the figures of its compilers.
const std::int64_t kPeakOfInheritedChildren = peak_bytes_of(RUSAGE_CHILDREN);

// 0 if it is not set.
std::int64_t number_in_variable(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtoll(text, nullptr, 10) : 0;
}

void lower_to(std::int64_t& limit, std::int64_t other) {
  if (other > 0) limit = std::min(limit, other);
}

}  // namespace

int granted_cores() {
  std::int64_t cores = std::max(1U, std::thread::hardware_concurrency());
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    lower_to(cores, CPU_COUNT(&allowed));
  // Slurm, Grid Engine and PBS Pro, for sites that do not bind a job to its cores.
  for (const char* name : {"SLURM_CPUS_ON_NODE", "NSLOTS", "NCPUS"})
    lower_to(cores, number_in_variable(name));
  return static_cast<int>(cores);
}

std::int64_t granted_memory_bytes() {
  constexpr std::int64_t kMebibyte = 1 << 20;
  std::int64_t bytes = std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  lower_to(bytes, number_in_variable("SLURM_MEM_PER_NODE") * kMebibyte);
  lower_to(bytes,
           number_in_variable("SLURM_MEM_PER_CPU") * number_in_variable("SLURM_CPUS_ON_NODE") * kMebibyte);
  // Under version 2 of control groups the line is "0::/a/b", and each level may set a limit.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    std::string folder = "/sys/fs/cgroup";
    for (const std::filesystem::path& level : std::filesystem::path(line.substr(3))) {
      folder += "/" + level.string();
      if (std::int64_t limit = 0; std::ifstream(folder + "/memory.max") >> limit) lower_to(bytes, limit);
    }
  }
  return bytes;
}

// A child counts, since an engine may run in one.
std::int64_t peak_host_bytes() {
  const std::int64_t children = peak_bytes_of(RUSAGE_CHILDREN);
  return std::max(peak_bytes_of(RUSAGE_SELF), children > kPeakOfInheritedChildren ? children : 0);
}

void require_host_memory(std::int64_t bytes, std::string_view purpose) {
  const std::int64_t granted = granted_memory_bytes();
  if (bytes <= granted) return;
  throw EnvironmentError("{} needs at least {:.3g} GB of memory, and the host grants {:.3g} GB", purpose,
                         static_cast<double>(bytes) / 1e9, static_cast<double>(granted) / 1e9);
}

}  // namespace wsesim
