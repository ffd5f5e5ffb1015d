#include "sim/core/computer.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "sim/core/error.hpp"

namespace wsesim {
namespace {

constexpr std::int64_t kNoLimit = INT64_MAX;

std::string size_text(std::int64_t bytes) {
  const double megabytes = static_cast<double>(bytes) / 1e6;
  return megabytes < 999 ? fmt::format("{:.0f} MB", megabytes) : fmt::format("{:.1f} GB", megabytes / 1e3);
}

std::int64_t peak_bytes_of(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return std::int64_t{usage.ru_maxrss} * 1024;
}

// getrusage() would include what the process held before it became wsesim, such as a copy of Python.
std::int64_t own_peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (std::int64_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
  }
  return peak_bytes_of(RUSAGE_SELF);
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

bool lists_memory(const std::string& names) {
  return ("," + names + ",").find(",memory,") != std::string::npos;
}

// Each level, from the mounted one down to the process's own, may set a limit. A container has its own group
// mounted, so `mounted` is then not "/".
std::int64_t limit_down_to(const std::filesystem::path& group, const std::string& mounted,
                           std::filesystem::path folder, const char* file) {
  std::int64_t bytes = kNoLimit;
  for (const std::filesystem::path& level : "." / group.lexically_relative(mounted)) {
    if (level == "..") break;
    folder /= level;
    if (std::int64_t limit = 0; std::ifstream(folder / file) >> limit) lower_to(bytes, limit);
  }
  return bytes;
}

// 0 if there is none.
std::int64_t soft_limit(int resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? 0 : static_cast<std::int64_t>(limit.rlim_cur);
}

struct Grant {
  std::int64_t bytes;
  const char* source;

  std::string text() const { return fmt::format("{} ({})", size_text(bytes), source); }
};

Grant memory_grant() {
  constexpr std::int64_t kMebibyte = 1 << 20;
  Grant least{std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE), "all that it has"};
  for (const Grant other :
       {Grant{number_in_variable("SLURM_MEM_PER_NODE") * kMebibyte, "Slurm's --mem"},
        Grant{number_in_variable("SLURM_MEM_PER_CPU") * number_in_variable("SLURM_CPUS_ON_NODE") * kMebibyte,
              "Slurm's --mem-per-cpu"},
        Grant{control_group_memory_bytes("/proc/self/cgroup", "/proc/self/mountinfo"), "the control group"},
        Grant{soft_limit(RLIMIT_AS), "ulimit -v"}, Grant{soft_limit(RLIMIT_DATA), "ulimit -d"}}) {
    if (other.bytes > 0 && other.bytes < least.bytes) least = other;
  }
  return least;
}

std::string& memory_advice() {
  static std::string advice;
  return advice;
}

std::string with_advice(const std::string& message) {
  return memory_advice().empty() ? message : message + ". " + memory_advice();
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

std::int64_t granted_memory_bytes() { return memory_grant().bytes; }

std::int64_t control_group_memory_bytes(const std::string& list, const std::string& mounts) {
  // A line is "0::/a/b" under version 2, and "7:cpu,memory:/a/b" under version 1.
  std::string group_v1;
  std::string group_v2;
  std::ifstream groups(list);
  for (std::string number, names, group;
       std::getline(std::getline(std::getline(groups, number, ':'), names, ':'), group);) {
    if (names.empty()) group_v2 = group;
    if (lists_memory(names)) group_v1 = group;
  }
  // A line is "id parent device root folder options... - type source options".
  std::int64_t bytes = kNoLimit;
  std::ifstream table(mounts);
  for (std::string line; std::getline(table, line);) {
    std::istringstream words(line);
    std::string word;
    std::string root;
    std::string folder;
    std::string type;
    std::string options;
    words >> word >> word >> word >> root >> folder;
    while (words >> word && word != "-") continue;
    words >> type >> word >> options;
    if (type == "cgroup2") lower_to(bytes, limit_down_to(group_v2, root, folder, "memory.max"));
    if (type == "cgroup" && lists_memory(options))
      lower_to(bytes, limit_down_to(group_v1, root, folder, "memory.limit_in_bytes"));
  }
  return bytes == kNoLimit ? 0 : bytes;
}

// A child counts, since an engine may run in one.
std::int64_t peak_memory_bytes() {
  const std::int64_t children = peak_bytes_of(RUSAGE_CHILDREN);
  return std::max(own_peak_bytes(), children > kPeakOfInheritedChildren ? children : 0);
}

void require_memory(std::int64_t bytes, std::string_view purpose) {
  if (bytes > granted_memory_bytes())
    throw EnvironmentError("{}", short_of_memory_message(fmt::format("{} needs at least", purpose), bytes));
}

std::string short_of_memory_message(std::string_view opening, std::int64_t bytes) {
  return with_advice(fmt::format("{} {} of memory, and this computer grants {}", opening, size_text(bytes),
                                 memory_grant().text()));
}

std::string out_of_memory_message() {
  return with_advice(fmt::format("out of memory after using {}: this computer grants {}",
                                 size_text(peak_memory_bytes()), memory_grant().text()));
}

void set_memory_advice(std::string advice) { memory_advice() = std::move(advice); }

}  // namespace wsesim
