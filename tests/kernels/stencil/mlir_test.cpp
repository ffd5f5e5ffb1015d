#include "kernels/stencil/mlir/mlir.hpp"

#include "sim/core/error.hpp"
#include "sim/core/random.hpp"
#include "tests/kernels/stencil/stencil_runs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim::testing {
namespace {

std::string replaced(std::string text, const std::string& part, const std::string& by) {
  REQUIRE(text.find(part) != std::string::npos);
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += by.size())
    text.replace(at, part.size(), by);
  return text;
}

std::string typed(const std::string& text) {
  return replaced(replaced(text, "FIELD", "!stencil.field<[-1,7]x[-1,5]xf32>"), "TEMP",
                  "!stencil.temp<?x?xf32>");
}

const std::string kWave = R"(builtin.module {
  func.func @wave(%a : FIELD, %b : FIELD, %c : FIELD) {
    %first = arith.constant 1 : index
    %end = arith.constant 6 : index  // Five steps.
    %0:3 = scf.for %t = %first to %end step %first iter_args(%u = %a, %next = %b, %prev = %c)
        -> (FIELD, FIELD, FIELD) {
      %now = stencil.load %u : FIELD -> TEMP
      %old = stencil.load %prev : FIELD -> TEMP
      %new = stencil.apply(%p = %now : TEMP, %q = %old : TEMP) -> (TEMP) {
        %two = arith.constant 2.0e+00 : f32
        %power = arith.constant -1 : i64
        %half = "math.fpowi"(%two, %power) : (f32, i64) -> f32
        %w = stencil.access %p[-1, 0] : TEMP
        %s = stencil.access %p [0, 1] : TEMP
        %o = stencil.access %q[0, 0] : TEMP
        %sum = arith.addf %w, %s fastmath<fast> : f32
        %mean = arith.mulf %half, %sum : f32
        %r = arith.subf %mean, %o : f32
        stencil.return %r : f32
      }
      stencil.store %new to %next(<[0, 0], [6, 4]>) : TEMP to FIELD
      scf.yield %next, %prev, %u : FIELD, FIELD, FIELD
    }
    func.return
  }
})";

const std::string kGeneric = R"("builtin.module"() ({
  "func.func"() <{sym_name = "two", function_type = (FIELD, FIELD) -> ()}> ({
  ^bb0(%v : FIELD, %p : FIELD):
    %0 = "stencil.load"(%p) : (FIELD) -> TEMP
    %1 = "stencil.apply"(%0) <{operandSegmentSizes = array<i32: 1, 0>}> ({
    ^bb1(%2 : TEMP):
      %3 = "stencil.access"(%2) {offset = #stencil.index<[1, 0]>} : (TEMP) -> f32
      %4 = "arith.constant"() <{value = 0.000000e+00 : f32}> : () -> f32
      %5 = "arith.cmpf"(%3, %4) <{predicate = 2 : i64, fastmath = #arith.fastmath<none>}> : (f32, f32) -> i1
      %6 = "arith.select"(%5, %3, %4) : (i1, f32, f32) -> f32
      "stencil.return"(%6) : (f32) -> ()
    }) : (TEMP) -> TEMP
    "stencil.store"(%1, %v) {bounds = #stencil.bounds<[0, 0], [#x, #y]>} : (TEMP, FIELD) -> ()
    %7 = "stencil.load"(%v) : (FIELD) -> TEMP
    %8 = "stencil.apply"(%7) ({
    ^bb2(%9 : TEMP):
      %10 = "stencil.access"(%9) {"offset" = #stencil.index<[0, -1]>} : (TEMP) -> f32
      %11 = "math.sqrt"(%10) : (f32) -> f32
      "stencil.return"(%11) : (f32) -> ()
    }) : (TEMP) -> TEMP
    "stencil.store"(%8, %p) {bounds = #stencil.bounds<[0, 0], [#x, #y]>} : (TEMP, FIELD) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ())";

Run run_mlir(const std::string& text, const std::string& more = "") {
  const ScratchFolder folder;
  return run_stencil("mesh: [4, 3]", more + "mlir: " + folder.write("a.mlir", typed(text)),
                     "output: {values: true}");
}

void check_same(const Run& mlir, const std::string& yaml, const std::string& field) {
  const Run written = run_stencil("mesh: [4, 3]", "margin: 1, " + yaml, "output: {values: true}");
  CHECK(stored(mlir, "output/" + field) == stored(written, "output/" + field));
  CHECK(mlir.cycles() == written.cycles());
}

}  // namespace

TEST_CASE("a time loop that rotates three buffers is a stencil with two time levels") {
  check_same(run_mlir(kWave), "grid: [8, 6], steps: 5, update: {u: '0.5*(u[-1,0] + u[0,1]) - prev', prev: u}",
             "u");
  check_same(run_mlir(kWave, "grid: [12, 9], steps: 2, "),
             "grid: [12, 9], steps: 2, update: {u: '0.5*(u[-1,0] + u[0,1]) - prev', prev: u}", "u");
}

TEST_CASE(
    "the generic form is read, a load after a store begins a stage, and placeholders come from the grid") {
  const std::string keys = "grid: [8, 6], initial: {v: 4}, ";
  check_same(run_mlir(kGeneric, keys),
             keys + "stages: [{v: 'select(p[1,0] > 0, p[1,0], 0)'}, {p: 'sqrt(v[0,-1])'}]", "p");
  check_error<InputError>([] { run_mlir(kGeneric); }, {"a.mlir:2: func.func", "kernel.grid"});
}

TEST_CASE("an expression that is written twice is computed once, like a let") {
  const std::string twice = replaced(kWave, "%mean = arith.mulf %half, %sum : f32",
                                     "%w2 = stencil.access %p[-1, 0] : TEMP\n"
                                     "%again = arith.addf %w2, %s : f32\n"
                                     "%mean = arith.mulf %again, %sum : f32");
  check_same(run_mlir(twice, "steps: 1, "),
             "grid: [8, 6], let: {s: 'u[-1,0] + u[0,1]'}, update: {u: s*s - prev, prev: u}", "u");
}

TEST_CASE("what is not supported is refused with its line") {
  const auto check_refused = [](const char* part, const char* by, std::initializer_list<std::string> words) {
    check_error<InputError>([&] { run_mlir(replaced(kWave, part, by)); }, words);
  };
  check_refused("arith.subf %mean, %o", "math.sin %mean", {"a.mlir:18: math.sin", "not supported"});
  check_refused("stencil.access %q[0, 0] : TEMP", "stencil.index 0 <[0, 0]>", {"a.mlir:15: stencil.index"});
  check_refused("%p[-1, 0]", "%p[-2, 0]", {"a.mlir:21: stencil.store", "outside the bounds"});
  check_refused("%half, %sum", "%half, %t", {"a.mlir:17", "%t is neither"});
  check_refused("%next, %prev, %u :", "%next, %u, %u :", {"a.mlir:5: scf.for", "each of its buffers once"});
  check_refused("%end = arith.constant 6", "%end = arith.constant #steps", {"set kernel.steps"});
  check_refused("%a : FIELD", "%a : !stencil.field<[-1,7]x[-1,5]xf64>", {"f64", "kernel.dtype"});
  check_refused("    func.return\n  }\n}", "", {"the file ends"});
}

TEST_CASE("any damage to a file gives a workload or an error that names the file") {
  Random random(1);
  int accepted = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    std::string text = typed(trial % 2 == 0 ? kWave : kGeneric);
    const std::string piece = text.substr(random.below(text.size()), random.below(12));
    const std::size_t at = random.below(text.size());
    text.replace(at, random.below(12), piece);
    try {
      accepted += stencil::read_mlir(text, {.grid = {8, 6}, .mlir = "a.mlir"}).stages.empty() ? 0 : 1;
    } catch (const InputError& error) {
      REQUIRE_MESSAGE(std::string_view(error.what()).starts_with("a.mlir"), text);
    }
  }
  CHECK(accepted > 100);
}

}  // namespace wsesim::testing
