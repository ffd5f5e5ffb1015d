#include "sim/run/output/files.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "sim/core/error.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim::testing {
namespace {

namespace fs = std::filesystem;

FileKind notes() { return kind_starting_with("a note", "earlier"); }

// Has a child take `signal` halfway through writing over a file. Gives its status.
int interrupt_writer(const std::string& path, int signal, void (*handler)(int)) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(signal, handler);
    const Draft draft(path, notes());
    const Draft second(path + "2", notes());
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

TEST_CASE("an output replaces one of its kind or an empty file, and nothing else") {
  const ScratchFolder folder;
  for (const char* before : {"earlier note", ""}) {
    write_file(folder.write("a", before), notes(), "new");
    CHECK(folder.read("a") == "new");
  }
  check_error<InputError>([&] { write_file(folder.write("a", "a thesis"), notes(), "new"); }, {"not a note"});
  CHECK(folder.read("a") == "a thesis");
  check_error<InputError>([&] { check_writable("", notes()); }, {"empty"});
}

TEST_CASE("a replaced file keeps its mode, and a read-only one is refused") {
  const ScratchFolder folder;
  for (const auto mode : {fs::perms{0600}, fs::perms{0664}}) {
    fs::permissions(folder.write("a", "earlier"), mode);
    write_file(folder.path("a"), notes(), "earlier again");
    CHECK(fs::status(folder.path("a")).permissions() == mode);
  }
  fs::permissions(folder.path("a"), fs::perms{0444});
  check_error<EnvironmentError>([&] { write_file(folder.path("a"), notes(), "new"); }, {"read-only"});
  CHECK(folder.read("a") == "earlier again");
}

TEST_CASE("a link stays, and the file behind it is judged and written") {
  const ScratchFolder folder;
  const std::string link = folder.path("link");
  fs::create_symlink("a", link);
  write_file(link, notes(), "earlier");
  write_file(link, notes(), "a thesis");
  check_error<InputError>([&] { write_file(link, notes(), "new"); }, {"not a note"});
  CHECK(fs::is_symlink(link));
  CHECK(folder.read("a") == "a thesis");
  fs::create_symlink("circle", folder.path("circle"));
  check_error<EnvironmentError>([&] { check_writable(folder.path("circle"), notes()); }, {"symbolic links"});
}

TEST_CASE("writers with the same process id have drafts of their own, and only old drafts are cleared") {
  const ScratchFolder folder;
  const Draft old(folder.path("a"), notes());
  const Draft live(folder.path("b"), notes());
  fs::last_write_time(old.path(), fs::file_time_type::clock::now() - std::chrono::days(2));
  remove_abandoned_drafts(folder.path());
  live.put_in_place("whole");
  CHECK(folder.read("b") == "whole");
  check_error<EnvironmentError>([&] { old.put_in_place("the rest"); }, {"cannot write"});
}

}  // namespace
}  // namespace wsesim::testing
