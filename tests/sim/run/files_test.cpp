#include "sim/run/output/files.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "tests/support/scratch_folder.hpp"

namespace wsesim::testing {
namespace {

// Has a child take `signal` halfway through writing over a file. Gives its status.
int interrupt_writer(const std::string& path, int signal, void (*handler)(int)) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(signal, handler);
    const Draft draft(path);
    std::ofstream(draft.path()) << "half";
    std::raise(signal);
    draft.put_in_place(" and half");
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

TEST_CASE("a signal that ends the process takes the draft with it, and leaves the earlier file") {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const ScratchFolder folder;
    const int status = interrupt_writer(folder.write("a", "earlier"), signal, SIG_DFL);
    CHECK((WIFSIGNALED(status) && WTERMSIG(status) == signal));
    CHECK(folder.read("a") == "earlier");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  }
}

TEST_CASE("a signal that is ignored, as under nohup, does not disturb a write") {
  const ScratchFolder folder;
  CHECK(interrupt_writer(folder.write("a", "earlier"), SIGHUP, SIG_IGN) == 0);
  CHECK(folder.read("a") == "half and half");
}

}  // namespace
}  // namespace wsesim::testing
