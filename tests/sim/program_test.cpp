// What is refused while a program is built.
#include "sim/core/error.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/programs.hpp"

namespace wsesim::testing {
namespace {

struct OnePe {
  Program program{ideal(1)};
  PeBuilder pe = program.at({0, 0});
};

TEST_CASE("a mesh larger than the wafer does not fit") {
  check_error<FitError>([] { Program(Machine{.mesh = {9, 2}, .wafer = {8, 8}}); },
                        {"9 x 2", "At most 8 x 8"});
}

TEST_CASE_FIXTURE(OnePe, "too much SRAM names the arrays and what would fit") {
  pe.allocate<float>("halo", 12288);
  CHECK_NOTHROW(program.check());
  pe.allocate<Half>("extra", 1);
  check_error<FitError>([&] { program.check(); },
                        {"PE (0, 0)", "halo 49,152", "machine.pe.sram_bytes: 49154"});
  check_error<FitError>([&] { pe.allocate<float>("huge", 1LL << 40); }, {"'huge'", "in any SRAM"});
}

TEST_CASE_FIXTURE(OnePe, "a ninth colour on the ramp finds no queue") {
  for (int color = 0; color < 8; ++color) pe.route(color_number(color), Ramp, Ramp);
  check_error<FitError>([&] { pe.route(Color{8}, Ramp, {}); }, {"8 output queues, too few for colour 8"});
  check_error<FitError>([&] { pe.route(Color{9}, East, Ramp); }, {"8 input queues, too few for colour 9"});
}

TEST_CASE_FIXTURE(OnePe, "a queue and a colour are each bound once") {
  pe.bind_input(kRed, 2);
  check_error<ProgramError>([&] { pe.bind_input(kBlue, 2); }, {"colour 1 to input queue 2"});
  check_error<ProgramError>([&] { pe.bind_input(kRed, 3); }, {"each is bound once"});
}

TEST_CASE_FIXTURE(OnePe, "tasks and phases have limits") {
  check_error<ProgramError>([&] { pe.define("task", {}, {Priority::Medium}); }, {"low or high"});
  for (int task = 0; task < 128; ++task) pe.define("task", {});
  check_error<FitError>([&] { pe.define("task", {}); }, {"more than 128 tasks"});
  for (int phase = 0; phase < 256; ++phase) program.phase(std::to_string(phase));
  check_error<ProgramError>([&] { program.phase("another"); }, {"at most 256 phases"});
}

TEST_CASE_FIXTURE(OnePe, "a PE lies in the mesh and starts at cycle 0 or later") {
  check_error<ProgramError>([&] { program.at({1, 0}); }, {"PE (1, 0) is outside the 1 x 1 mesh"});
  check_error<ProgramError>([&] { pe.start_at(Cycle{-1}); }, {"before cycle 0"});
}

}  // namespace
}  // namespace wsesim::testing
