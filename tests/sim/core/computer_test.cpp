#include "sim/core/computer.hpp"

#include "tests/support/scratch_folder.hpp"

namespace wsesim::testing {
namespace {

// A control group "/job/step" whose job has the lower limit, with the hierarchy mounted from `root`.
std::int64_t limit_seen(const std::string& list, const std::string& root, const std::string& type,
                        const std::string& file) {
  const ScratchFolder folder;
  std::filesystem::create_directories(folder.path("job/step"));
  folder.write(file, "max\n");
  folder.write("job/" + file, "3000\n");
  folder.write("job/step/" + file, "5000\n");
  const std::string mount =
      "35 25 0:30 " + root + " " + folder.path() + root + " rw shared:9 - " + type + "\n";
  return control_group_memory_bytes(folder.write("list", list), folder.write("mounts", mount));
}

TEST_CASE("the lowest memory limit of nested control groups is seen, under both versions") {
  const std::string v1 = "8:pids:/other\n7:cpu,memory:/job/step\n0::/\n";
  CHECK(limit_seen("0::/job/step\n", "/", "cgroup2 cgroup2 rw", "memory.max") == 3000);
  CHECK(limit_seen(v1, "/", "cgroup cgroup rw,cpu,memory", "memory.limit_in_bytes") == 3000);
  CHECK(limit_seen("0::/\n", "/", "cgroup2 cgroup2 rw", "memory.max") == 0);
  CHECK(limit_seen(v1, "/", "cgroup cgroup rw,pids", "memory.limit_in_bytes") == 0);
}

TEST_CASE("a container that has only its own control group mounted sees its limit") {
  CHECK(limit_seen("7:memory:/job/step\n", "/job/step", "cgroup cgroup ro,memory", "memory.limit_in_bytes") ==
        5000);
}

}  // namespace
}  // namespace wsesim::testing
