#include <doctest/doctest.h>

#include "tests/kernels/csl/harness.hpp"

namespace wsesim::csl {
namespace {

using doctest::Contains;

doctest::String error_in(const std::string& code, ExitCode exit = ExitCode::BadInput) {
  return compile_error(on_one_pe(code), exit).c_str();
}
doctest::String error_in_main(const std::string& body, ExitCode exit = ExitCode::BadInput) {
  return error_in("fn main() void {\n" + body + "\n}", exit);
}
doctest::String error_in_layout(const std::string& body) {
  return compile_error({{"layout.csl", "layout {\n" + body + "\n}"}}).c_str();
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

}  // namespace

TEST_CASE("an error quotes its line with a caret, and the calls and imports that led there") {
  Files files = on_one_pe("const part = @import_module(\"part.csl\");\nfn main() void { part.work(); }");
  files["part.csl"] = "fn work() void {\n  var x: i16 = missing;\n}";
  CHECK(compile_error(files) ==
        "part.csl:2:16: error: 'missing' is not declared\n  var x: i16 = missing;\n               ^\n"
        "pe.csl:2:23: note: called from here\nfn main() void { part.work(); }\n                      ^\n"
        "pe.csl:1:14: note: imported here\nconst part = @import_module(\"part.csl\");\n             ^\n"
        "layout.csl:1:32: note: in the code of PE (0, 0)\n" +
            files["layout.csl"] + "\n" + std::string(31, ' ') + "^");
}

TEST_CASE("an error in a library points at the user's line") {
  CHECK(error_in(R"(const config = @import_module("<tile_config>");
                    fn main() void { config.control_transform.set_mask(2); })") ==
        Contains("pe.csl:2:63: error: a control_transform mask other than 0 is not supported"));
}

TEST_CASE("mistakes in syntax and types are named") {
  CHECK(error_in_main("var x: i16 = 1\nx = 2;") == Contains("pe.csl:2:15: error: expected ';'"));
  CHECK(error_in_main("var x: i16 = 40000;") == Contains("40000 does not fit the type 'i16'"));
  CHECK(error_in_main("var f: f32 = 1.0; var x: i16 = f;") ==
        Contains("expected a value of type 'i16', but found one of type 'f32'"));
  CHECK(error_in_main("var a: i16 = 1; var b: u16 = 1; a = a + b;") ==
        Contains("the operands' types differ"));
  CHECK(error_in_main("const x: i16 = 1; x = 2;") == Contains("this is constant"));
  CHECK(error_in_main("var a: [3]f32; a[3] = 1.0;") == Contains("the index 3 is outside '[3]f32'"));
  CHECK(error_in_main("var n: u16 = 3; var a: [n]f32;") == Contains("compile time"));
  CHECK(error_in_main("comptime var n = 0; if (probe.x() == 0) n += 1;") ==
        Contains("under a run-time condition"));
  CHECK(error_in_main("switch (probe.x()) { 0 => {} }") == Contains("does not cover every value"));
  CHECK(error_in_main("main(1);") == Contains("'main' takes 0 arguments, but 1 are given"));
  CHECK(error_in_main("@comptime_assert(1 > 2, \"why\");") == Contains("comptime_assert failed: why"));
  CHECK(error_in("const a = b; const b = a; fn main() void {}") == Contains("depends on itself"));
  CHECK(error_in("param n: i16; fn main() void { var x = n; }") ==
        Contains("the param 'n' has been given no value"));
  CHECK(error_in("var a: [9]f32; const d = |i|{3} -> a[i * i]; fn main() void {}") ==
        Contains("must be affine"));
}

TEST_CASE("mistakes in the layout and the bindings are named") {
  CHECK(error_in_layout("") == Contains("never calls @set_rectangle"));
  CHECK(error_in_layout("@set_rectangle(2, 1); @set_tile_code(0, 0);") ==
        Contains("never calls @set_tile_code for PE (1, 0)"));
  CHECK(error_in_layout("@set_rectangle(1, 1); @set_tile_code(0, 1);") ==
        Contains("the PE's y must be from 0 to 0, but is 1"));
  CHECK(error_in_layout("@set_rectangle(1, 1); @set_tile_code(0, 0, \"gone.csl\");") ==
        Contains("cannot read the file 'gone.csl'"));
  CHECK(error_in_layout("@set_rectangle(1, 1); @set_color_config(0, 0, @get_color(24), .{.routes = 0});") ==
        Contains("a routable colour must be from 0 to 23"));
  CHECK(error_in("task t() void {} fn main() void {} comptime { @bind_local_task(t, @get_local_task_id(9)); "
                 "@bind_local_task(t, @get_local_task_id(9)); }") ==
        Contains("task id 9 is already bound to 't'"));
  CHECK(error_in("task t() void {} fn main() void { @activate(t); }") ==
        Contains("the task 't' is bound to no id"));
  CHECK(error_in("var x: i16; fn main() void {} comptime { @export_symbol(x); }") ==
        Contains("no @export_name for 'x'"));
}

TEST_CASE("what is not supported is refused by name") {
  CHECK(error_in_main("asm(\"nop\");") == Contains("asm, inline assembly, is not supported"));
  CHECK(error_in_main("@frobnicate();") == Contains("the builtin @frobnicate does not exist"));
  CHECK(error_in_main("@wsesim_x();") == Contains("the builtin @wsesim_x does not exist"));
  CHECK(error_in_main("var x: u128 = 0;") == Contains("u128"));
  CHECK(error_in("extern fn far() void; fn main() void { far(); }") ==
        Contains("linking with other object files is not supported"));
  CHECK(error_in("const m = @import_module(\"<no_such>\"); fn main() void {}") ==
        Contains("the library <no_such> is not supported"));
  CHECK(error_in("fn main() void {} comptime { @set_local_color_config(@get_color(0), .{.routes = 0, "
                 ".ce_inject = true}); }") == Contains("'ce_inject'"));
  CHECK(error_in("fn main() void {} comptime { @set_config(0x7e00, 1); }") == Contains("0x7e00"));
}

TEST_CASE("endless loops, deep nesting and huge arrays are refused") {
  CHECK(error_in("fn main() void {} comptime { while (true) {} }") == Contains("Is a loop endless?"));
  CHECK(error_in("fn main() void {} comptime { var s = \"ab\"; while (true) s = @strcat(s, s); }") ==
        Contains("Is a loop endless?"));
  CHECK(error_in("fn f(n: i32) i32 { return f(n + 1); } const x = f(0); fn main() void {}") ==
        Contains("nested more than 500 deep"));
  CHECK(error_in("const again = @import_module(\"pe.csl\"); fn main() void {}") != Contains("it compiled"));
  CHECK(error_in_main("inline while (true) {}") == Contains("--max-inlined-iterations"));
  CHECK(error_in_main("const x = " + repeated("(", 100'000)) == Contains("nested more than 1000 levels"));
  CHECK(error_in_main("const x = 1" + repeated(" + 1", 100'000) + ";") == Contains("nested too deeply"));
  CHECK(error_in("var a: [1 << 40]f32; fn main() void {}", ExitCode::DoesNotFit) == Contains("does not fit"));
  CHECK(error_in("var a = @constants([100000000]f32, 1.0); fn main() void { a[0] = 2.0; }",
                 ExitCode::DoesNotFit) == Contains("does not fit"));
}

TEST_CASE("only the globals in use must fit the SRAM") {
  const std::string arrays = "var a: [8000]f32; var b: [8000]f32; fn unused() void { b[0] = 1.0; }\n";
  CHECK(error_in(arrays + "fn main() void { a[0] = 1.0; }") == "it compiled");
  CHECK(error_in(arrays + "const idle = @allocate_fifo(b); fn main() void { a[0] = 1.0; }") == "it compiled");
  const std::string both = arrays +
                           "fn main() void { a[0] = 1.0; unused(); b[7999] = 2.0; "
                           "@assert(probe.hidden(&b).*[7999] == 2.0); probe.done(); }";
  CHECK(error_in(both, ExitCode::DoesNotFit) == Contains("does not fit: PE (0, 0) needs 64,0"));
  Machine larger;
  larger.pe.sram_bytes = 1 << 18;
  CHECK(run_on_one_pe("var pad: [30000]f32; export var first = &pad;" + both, larger).blocked_pes == 0);
}

TEST_CASE("a DSD that leaves its array, and a param that does not exist, give warnings") {
  Files files = on_one_pe(R"(var a: [4]f32; const m = @import_module("empty.csl", .{.typo = 1});
    fn main() void { @fmovs(@get_dsd(mem1d_dsd, .{.base_address = &a, .extent = 5}), 0.0); })");
  files["empty.csl"] = "";
  const Compiled compiled(options_for(files), {});
  REQUIRE(compiled.warnings().size() == 2);
  CHECK(compiled.warnings()[0].c_str() == Contains("warning: empty.csl has no param 'typo'"));
  CHECK(compiled.warnings()[1].c_str() ==
        Contains("pe.csl:2:22: warning: a DSD of this operation reaches outside 'a'"));
}

TEST_CASE("a fault at run time names the PE, the task and the line") {
  const auto check_fault = [](const std::string& statement, const char* reason) {
    const std::string code =
        "var a: [4]f32; fn down(n: u16) u16 { return down(n) + 1; }\nfn main() void {\n" + statement + "\n}";
    CHECK_THROWS_WITH(run_on_one_pe(code), Contains(reason));
    CHECK_THROWS_WITH(run_on_one_pe(code), Contains("PE (0, 0), task 'main' at pe.csl:"));
  };
  check_fault("@assert(probe.x() == 1);", "pe.csl:3: @assert failed");
  check_fault("probe.record(7 / probe.x());", "pe.csl:3: it divides an integer by zero");
  check_fault("a[probe.x() + 13000] = 1.0;", "pe.csl:3: it writes address");
  check_fault("probe.record(down(1));", "nested too deeply");
  check_fault("@set_config(0x7e00, 1);", "the configuration register 0x7e00, which is not supported");
  check_fault("@mov32(&a[0], @get_dsd(fabin_dsd, .{.extent = 1, .input_queue = @get_input_queue(3)}));",
              "input queue 3, which has no colour");
}

TEST_CASE("a deadlock names the line that waits, and its colour") {
  const Outcome outcome = run_on_one_pe(R"(var a: f32;
    fn main() void {
      @fmovs(&a, @get_dsd(fabin_dsd, .{.extent = 1, .fabric_color = @get_color(5), .input_queue = @get_input_queue(2)}));
      probe.done();
    }
    comptime { @set_local_color_config(@get_color(5), .{.routes = .{.rx = RAMP, .tx = RAMP}}); })");
  CHECK(outcome.blocked_pes == 1);
  for (const char* part : {"PE (0, 0)", "'main'", "pe.csl:3", "colour 5"})
    CHECK(outcome.waits.c_str() == Contains(part));
}

}  // namespace wsesim::csl
