#include <cmath>

#include "kernels/stencil/language/parser.hpp"
#include "kernels/stencil/language/workload_keys.hpp"
#include "sim/core/error.hpp"
#include "sim/core/random.hpp"
#include "sim/run/config/yaml.hpp"
#include "tests/support/errors.hpp"

namespace wsesim::stencil {
namespace {

using testing::check_error;

Workload workload_of(const std::string& yaml) {
  WorkloadKeys keys;
  read_parameters(parse_yaml(yaml, "heat.yaml"), "kernel", [&](Parameters& p) { keys.declare(p); });
  return stencil::workload_of(keys);
}

Workload updating(const std::string& expression, const std::string& more = "") {
  return workload_of("grid: [8, 9, 10]\nupdate:\n  u: '" + expression + "'\n" + more);
}

void check_refused(const std::string& expression, std::initializer_list<std::string> parts,
                   const std::string& more = "") {
  check_error<InputError>([&] { updating(expression, more); }, parts);
}

}  // namespace

TEST_CASE("arithmetic on numbers follows the usual precedence") {
  CHECK(updating("2 + 3*4 - 6/2/3 - -(1 - 2.5e0)").stages[0].nodes.at(0).number == 11.5);
}

TEST_CASE("an error names its file, line, key and column") {
  check_refused("u + * 2", {"heat.yaml:3: kernel.update.u, column 5", "\n  u + * 2\n      ^"});
  check_refused("2*(u + 1", {"column 9", "closes column 3"});
  check_refused("u)", {"column 2", "closes nothing"});
  check_refused("2u", {"column 2", "expected + - * or /"});
  check_refused("u[1,0]", {"column 2", "has 3 axes"});
  check_refused("u[0.5,0,0]", {"column 4"});
  check_refused("u[65,0,0]", {"at most 64"});
  check_refused("u/(1 - 1)", {"column 2", "divides by zero"});
  check_refused("u \u2212 1", {"column 3", "not ASCII"});
  check_refused("sin(u)", {"column 1", "no function 'sin'"});
  check_refused("max(u)", {"column 1", "takes 2 arguments"});
  check_refused("u < 1 < 2", {"column 7", "one comparison"});
  check_refused("u*sqrt(-1)", {"column 3", "not a number"});
  check_refused("sum(u - sum(u))", {"column 1", "cannot hold another"});
  check_refused("u + sped", {"column 5", "Did you mean 'speed'"}, "inputs: [speed]");
  check_refused(std::string(1000, '(') + "u", {"nested"});
}

TEST_CASE("names are declared once, and do not depend on themselves") {
  check_refused("u", {"'u' is declared twice"}, "inputs: [u]");
  check_refused("a", {"kernel.let.b", "'a' depends on itself"}, "let: {a: b + 1, b: a}");
  check_refused("u", {"kernel.let.unused, column 3"}, "let: {unused: u+}");
  check_refused("c", {"cannot read a field"}, "constants: {c: 2*u}");
  check_refused("u", {"no field 'v'"}, "initial: {v: 0}");
  check_refused("u", {"exactly one of"}, "star: {radius: 1}");
}

TEST_CASE("a cell that would read outside the grid, or lies in the margin, is not updated") {
  CHECK(updating("u[-1,0,0] + u[0,0,3]").stages[0].outputs[0].cells == Box{{1, 0, 0}, {8, 9, 7}});
  CHECK(updating("u[-1,0,0] + u[0,0,3]", "margin: [0, 2, 1]").stages[0].outputs[0].cells ==
        Box{{1, 2, 1}, {8, 7, 7}});
  CHECK(updating("u[-1,0,0]", "boundary: zero").updated_cells() == 720);
}

TEST_CASE("FLOPs are counted as written, with a let once") {
  const Workload work = updating("2*3*d*d - u[1,0,0]", "let: {d: u - 1, unused: u*u}");
  CHECK(work.flops_per_cell() == 4);
  CHECK(work.flops_per_step() == 4 * 7 * 9 * 10);
}

TEST_CASE("the shorthands stand for weighted sums") {
  const std::string grid = "grid: [5, 5]\n";
  const Workload spelt =
      workload_of(grid + "update:\n  u: 2*u[-1,0] + 2*u[0,-1] + 7*u + 2*u[0,1] + 2*u[1,0]");
  CHECK(workload_of(grid + "star: {radius: 1, weights: [7, 2]}").hash() == spelt.hash());
  CHECK(workload_of(grid + "star: {weights: [2, 2, 7, 2, 2]}").hash() == spelt.hash());
  CHECK(workload_of(grid + "box: {radius: 1}").hash() == workload_of(grid + "box: {weights: 1/9}").hash());
  CHECK(workload_of("grid: [9, 9, 9]\nstar: {radius: 4}").flops_per_cell() == 49);
  check_error<InputError>([&] { workload_of(grid + "box: {weights: [1, 2]}"); }, {"1 or 9 weights, not 2"});
}

TEST_CASE("the hash names the work, and not how it is spelt or how long it runs") {
  const std::string hash = updating("0.5*u[1,0,0]").hash();
  CHECK(updating("c * u[ +1, 0, 0 ]", "constants: {c: 1/2}\nsteps: 9\ninitial: 1").hash() == hash);
  CHECK(updating("0.6*u[1,0,0]").hash() != hash);
  CHECK(updating("0.5*u[0,1,0]").hash() != hash);
  CHECK(updating("0.5*u[1,0,0]", "dtype: f16").hash() != hash);
}

TEST_CASE("any text is either parsed into well-formed nodes or refused with a column") {
  const std::vector<std::string> pieces{"max(",        "sum(",     "<",  "==",   "u",   "v", "a", "b",
                                        "+",           "-",        "*",  "/",    "(",   ")", "[", "]",
                                        ",",           " ",        "0",  "1",    "-2",  ".", "e", "1e308",
                                        "99999999999", "[1,0,-1]", "\n", "\xc3", {'\0'}};
  const std::vector<Definition> values{{"a", "u[64,0,0] * 2", "let.a"}, {"b", "a - 1e200", "let.b"}};
  const Workload scope{.fields = {{"u"}, {"v"}}, .scalars = {{"e"}}};
  Random random(1);
  int accepted = 0;
  for (int trial = 0; trial < 50'000; ++trial) {
    std::string text = "(a + 0.5*u[1,0,0]) / -(v - b)";
    for (std::uint64_t edits = 1 + random.below(4); edits > 0; --edits) {
      const std::size_t at = random.below(text.size() + 1);
      text.replace(at, random.below(3), pieces[random.below(pieces.size())]);
    }
    Parser parser(scope, values, "known");
    try {
      const int root = parser.parse({"u", text, "update.u"});
      const Node& node = parser.nodes().at(root);
      REQUIRE_MESSAGE((node.left < root && node.right < root && std::isfinite(node.number)), text);
      ++accepted;
    } catch (const InputError& error) {
      REQUIRE_MESSAGE(std::string_view(error.what()).find(", column ") != std::string_view::npos, text);
    }
  }
  CHECK(accepted > 1000);
}

}  // namespace wsesim::stencil
