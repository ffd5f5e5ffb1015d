// PEs whose parameters differ share their code, unless the difference changes it.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/kernels/csl/harness.hpp"

namespace wsesim::csl {
namespace {

Files given_coordinates(const std::string& globals, const std::string& body) {
  Files files = on_one_pe(
      fmt::format("param x: i16; param y: i16; {} fn main() void {{ {} probe.done(); }}", globals, body));
  files["layout.csl"] = R"(layout {
    @set_rectangle(12, 10);
    for (@range(i16, 12)) |x| for (@range(i16, 10)) |y| @set_tile_code(x, y, "pe.csl", .{.x = x, .y = y});
    @export_name("main", fn() void);
  })";
  return files;
}

// Runs the program, which checks itself.
int codes_for(const std::string& globals, const std::string& body) {
  const Compiled compiled(options_for(given_coordinates(globals, body)), {});
  CHECK(run_main(compiled).blocked_pes == 0);
  return compiled.distinct_codes();
}

}  // namespace

TEST_CASE("coordinates that only enter arithmetic need one code") {
  CHECK(codes_for("", "@assert(@as(u16, x + 12 * y) == probe.x() + 12 * probe.y());") == 1);
  CHECK(codes_for("var start = [2]f32{@as(f32, x) / 2.0, @as(f32, y)};",
                  "@assert(start[0] * 2.0 == @as(f32, probe.x()) and start[1] == @as(f32, probe.y()));") ==
        1);
}

TEST_CASE("addresses, DSDs and tables that depend on the coordinates need one code") {
  CHECK(codes_for("var a: [32]i16; var own = &a[x]; const d = @get_dsd(mem1d_dsd, .{.tensor_access = |i|{y + "
                  "1} -> a[x + 1 + i]});",
                  "own.* = 5; @mov16(d, 7); const at = probe.x(); @assert(a[at] == 5 and a[at + 1 + "
                  "probe.y()] == 7 and a[at + 2 + probe.y()] == 0);") == 1);
  CHECK(codes_for("const squares = [10]u16{0, 1, 4, 9, 16, 25, 36, 49, 64, 81}; const own = squares[y];",
                  "@assert(own == probe.y() * probe.y());") == 1);
}

TEST_CASE("each outcome of a compile-time branch or size has its own code") {
  CHECK(codes_for("",
                  "if (x == 0) @assert(probe.x() == 0) else if (y == 9) @assert(probe.y() == 9) else "
                  "@assert(probe.x() > 0 and probe.y() < 9);") == 3);
  CHECK(codes_for("var a: [(x + y) % 4 + 1]f32;",
                  "@assert(@element_count(@type_of(a)) == (probe.x() + probe.y()) % 4 + 1);") == 4);
}

TEST_CASE("a layout's repeated call is made again if it has an effect, or reads a variable") {
  const Files files{{"layout.csl", R"(var total: u16 = 0;
    fn add(amount: u16) void { total += amount; }
    fn sum() u16 { return total; }
    fn show(x: u16) void { @comptime_print(x); }
    layout {
      @set_rectangle(1, 1);
      @set_tile_code(0, 0);
      for (@range(u16, 3)) |_| { add(2); show(sum()); show(1); }
    })"}};
  CHECK(Compiled(options_for(files), {}).printed() == "2\n1\n4\n1\n6\n1\n");
}

TEST_CASE("a value that fails at only one PE is an error there") {
  CHECK(compile_error(given_coordinates("const small: u3 = y;", "")).c_str() ==
        doctest::Contains("8 does not fit the type 'u3'"));
  CHECK(compile_error(given_coordinates("const ratio = 100 / (x - 7);", "")).c_str() ==
        doctest::Contains("in the code of PE (7, 0)"));
  CHECK(compile_error(given_coordinates("var a: [11]i16;", "a[x] = 1;")).c_str() ==
        doctest::Contains("the index 11 is outside"));
}

}  // namespace wsesim::csl
