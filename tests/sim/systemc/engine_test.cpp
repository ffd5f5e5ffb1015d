#include <csignal>
#include <sstream>

#include "tests/support/agreement.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim::testing {
namespace {

// The changes of the first signal of that name within a scope, as "time in ps=value".
std::string changes_of(const std::string& vcd, const std::string& scope, const std::string& name) {
  const std::size_t found = vcd.find(" " + name + " ", vcd.find("$scope module " + scope));
  std::istringstream lines(vcd.substr(vcd.rfind("$var", found)));
  std::string code;
  lines >> code >> code >> code >> code;
  std::string changes;
  std::string time = "0";
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('#')) time = line.substr(1);
    if (line.ends_with(code)) changes += time + "=" + line.substr(0, line.size() - code.size()) + " ";
  }
  return changes;
}

TEST_CASE("the SystemC engine takes a stream over one hop in B + 6 cycles, with its values") {
  Program program(ideal(2));
  const Array<float> received = stream(program, kRed, {0, 0}, East, 1, 3);
  const Result result = run_systemc(program);
  CHECK(result.cycles == 9);
  CHECK(result.at({0, 0}).link_wavelets[index_of(East)] == 3);
  CHECK(result.at({1, 0}).input_wait_cycles == 6);
  CHECK((result.floats({1, 0}, received) == std::vector<float>{1, 2, 3}));
}

TEST_CASE("the engines agree on a run long enough to widen the bins of activity") {
  Program program(ideal(2));
  stream(program, kRed, {0, 0}, East, 1, 3000, 2000);
  check_engines_agree(program);
}

TEST_CASE("a waveform shows when a link is in use, in the chosen rectangle only") {
  const ScratchFolder folder;
  Program program(ideal(2));
  stream(program, kRed, {0, 0}, East, 1, 3);
  run_systemc(program, {.waveform_file = folder.path("link.vcd"), .waveform = {.size = {1, 1}}});
  const std::string vcd = folder.read("link.vcd");
  CHECK(changes_of(vcd, "east", "valid") == "0=0 3500=1 6500=0 ");
  CHECK(vcd.find("pe_0_0") != std::string::npos);
  CHECK(vcd.find("pe_1_0") == std::string::npos);
}

TEST_CASE("a waveform that cannot be written is refused before the run") {
  const ScratchFolder folder;
  const Program program(ideal(1));
  check_error<EnvironmentError>([&] { run_systemc(program, {.waveform_file = folder.path("absent/a.vcd")}); },
                                {"cannot write", "absent/a.vcd"});
  check_error<Error>([&] { run_systemc(program, {.waveform_file = folder.path("a.txt")}); }, {"end in .vcd"});
}

TEST_CASE("a waveform that is cut short by a full disk is an error") {
  const ScratchFolder folder;
  std::filesystem::create_symlink("/dev/full", folder.path("full.vcd"));
  Program program(ideal(2));
  stream(program, kRed, {0, 0}, East, 1, 3);
  check_error<EnvironmentError>([&] { run_systemc(program, {.waveform_file = folder.path("full.vcd")}); },
                                {"cannot write the waveform", "No space left"});
}

TEST_CASE("a task's own exception comes back from the child process") {
  Program program(ideal(1));
  program.at({0, 0}).start("thrower", [](Pe&) -> Task { throw std::out_of_range("a mistake"); });
  check_error<std::runtime_error>([&] { run_systemc(program); }, {"a mistake"});
}

TEST_CASE("a child process that is killed is reported") {
  Program program(ideal(1));
  program.at({0, 0}).start("victim", [](Pe&) -> Task {
    std::raise(SIGKILL);
    co_return;
  });
  check_error<EnvironmentError>([&] { run_systemc(program); }, {"ended without a result", "Killed"});
}

TEST_CASE("a long run reports its progress, and can be abandoned from there") {
  Program program(ideal(1));
  start_move(program.at({0, 0}), counting(program.at({0, 0}), 1), 0.0F, 2'000'000'000);
  const auto abandon = [](const Progress& progress) { throw progress; };
  CHECK_THROWS_AS(run_systemc(program, {.on_progress = abandon}), Progress);
}

}  // namespace
}  // namespace wsesim::testing
