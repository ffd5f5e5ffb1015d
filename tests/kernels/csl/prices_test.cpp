// The ideal machine charges 1 cycle for an integer operation, a load or a store, 2 for a float, and 3 for a
// branch, or 6 if it is taken.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>

#include "tests/kernels/csl/harness.hpp"

namespace wsesim::csl {
namespace {

constexpr const char* kGlobals = R"(
  var x: [200]f32 align(16); var y: [200]f32 align(16); var k: [200]i16; var a: f32; var n: i16; var m: i16;
  const xs = @get_dsd(mem1d_dsd, .{.tensor_access = |i|{100} -> x[i]});
  const ys = @get_dsd(mem1d_dsd, .{.tensor_access = |i|{100} -> y[i]});
)";

std::int64_t cycles_of(const std::string& body, const Machine& machine = {}) {
  const auto whole = [&](const std::string& code) {
    return run_on_one_pe(fmt::format("{}fn main() void {{ {} }}", kGlobals, code), machine).cycles;
  };
  return whole(body) - whole("");
}

std::int64_t cycles_a_turn(const std::string& body, const Machine& machine = {}) {
  const auto loop = [&](int turns) {
    return cycles_of(fmt::format("for (@range(i16, {})) |i| {{ {} }}", turns, body), machine);
  };
  return (loop(150) - loop(50)) / 100;
}

}  // namespace

TEST_CASE("a loop's turn is its step, its test and one taken branch") {
  CHECK(cycles_a_turn("k[0] = i;") == 1 + 8);
}

TEST_CASE("what a loop does not change is loaded and worked out once") {
  // One scaled index, two addresses, two loads, two floats and a store.
  CHECK(cycles_a_turn("y[i] += (a * a + 1.0) * x[i];") == 1 + 2 + 2 + 4 + 1 + 8);
}

TEST_CASE("constants fold through calls, and a value is neither loaded nor worked out twice") {
  CHECK(cycles_of("var c: i16 = 3; c = c * c + 1; n = c;") == 1);
  CHECK(cycles_of("k[0] = n * m + 1; k[1] = n * m + 1;") == 2 + 2 + 2);
}

TEST_CASE("a short if is predicated, and a long one branches") {
  CHECK(cycles_of("if (n > 0) m = 1;") == 1 + 1 + 1);
  const std::string stores = "{ k[0] = 1; k[1] = 1; k[2] = 1; k[3] = 1; k[4] = 1; }";
  CHECK(cycles_of("if (n > 0) " + stores) == 1 + 1 + 6);
  CHECK(cycles_of("if (n == 0) " + stores) == 1 + 1 + 3 + 5);
}

TEST_CASE("a loop with more live values than registers loads some again") {
  const auto a_turn = [](int sums) {
    std::string before, body, after;
    for (int sum = 0; sum < sums; ++sum) {
      before += fmt::format("var s{0} = k[{0}];", sum);
      body += fmt::format("s{} += i;", sum);
      after += fmt::format("k[{0}] = s{0};", sum);
    }
    const auto loop = [&](int turns) {
      return cycles_of(fmt::format("{} for (@range(i16, {})) |i| {{ {} }} {}", before, turns, body, after));
    };
    return loop(11) - loop(10);
  };
  CHECK(a_turn(13) == 13 + 8);
  CHECK(a_turn(20) == 20 + 8 + 7);
}

TEST_CASE("prices come from the machine") {
  Machine machine;
  machine.costs.taken_branch_cycles = 10;
  machine.costs.descriptor_load_cycles = 2;
  machine.costs.vector_start_cycles = 3;
  CHECK(cycles_a_turn("k[0] = i;", machine) == 1 + 12);
  CHECK(cycles_of("@fmuls(ys, xs, 2.0);", machine) == 2 * 2 + 3 + 100);
  CHECK(cycles_of("const to = @get_dsr(dsr_dest, 1); @load_to_dsr(to, ys); @fmovs(to, 1.0); @fmovs(to, 2.0);",
                  machine) == 2 + 2 * (3 + 50));
}

TEST_CASE("an instruction takes four bytes of SRAM") {
  const auto bytes = [](const std::string& body) {
    return Compiled(options_for(on_one_pe(fmt::format("{}fn main() void {{ {} }}", kGlobals, body))), {})
        .interface({0, 0})
        .code_bytes;
  };
  CHECK(bytes("n = m + 1;") - bytes("") == 3 * 4);
}

TEST_CASE("the timer reads the cycles of what lies between") {
  const Outcome outcome = run_on_one_pe(std::string(kGlobals) + R"(fn main() void {
    probe.record(probe.timer());
    probe.start_timer();
    @fmuls(ys, xs, 2.0);
    probe.record(probe.timer());
  })");
  REQUIRE(outcome.records.size() == 2);
  CHECK(outcome.records[0].value == 0);
  CHECK(outcome.records[1].value == 100);
}

TEST_CASE("the profile gives each line its cycles and bank conflicts") {
  const Outcome outcome = run_on_one_pe(std::string(kGlobals) + R"(fn main() void {
    @fmacs(ys, ys, xs, 2.0);
    @fmacs(ys, ys, @increment_dsd_offset(xs, 1, f32), 2.0);
    n = m * m;
  })");
  double total = 0;
  for (const LineCycles& line : outcome.profile) total += line.scalar + line.vector + line.waiting;
  CHECK(total == outcome.cycles);
  REQUIRE(outcome.profile.size() >= 3);
  const auto figures = [&](int rank) {
    const LineCycles& line = outcome.profile[rank];
    return std::vector<double>{1.0 * line.line, line.scalar, line.vector, line.bank_conflicts};
  };
  CHECK(figures(0) == std::vector<double>{6, 0, 200, 100});
  CHECK(figures(1) == std::vector<double>{7, 0, 100, 0});
  CHECK(figures(2) == std::vector<double>{8, 3, 0, 0});
  CHECK(outcome.profile[2].text == "    n = m * m;");
}

}  // namespace wsesim::csl
