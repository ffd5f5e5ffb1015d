#include <doctest/doctest.h>

#include "tests/kernels/csl/harness.hpp"

namespace wsesim::csl {

TEST_CASE("params and colours from the command line reach the top file, as their declared types") {
  Options options = options_for(
      {{"layout.csl", R"(param width: u16; param scale: f32; param flag: bool; param channel: color;
    layout {
      @set_rectangle(width, 1);
      for (@range(u16, width)) |x| @set_tile_code(x, 0);
      @comptime_print(scale / 2.0, flag, channel, @get_rectangle().fabric.width, @get_rectangle().offsets.height);
    })"}});
  options.params = {{"width", 3}, {"scale", 5}, {"flag", 1}};
  options.colors = {{"channel", 7}};
  options.fabric = {10, 3};
  options.offsets = {4, 1};
  const Compiled compiled(options, {});
  CHECK(compiled.rectangle() == Mesh{3, 1});
  CHECK(compiled.printed() == "2.5, true, color(7), 10, 1\n");
}

TEST_CASE("imports are relative to their importer, and an import path comes before the standard library") {
  Files files = on_one_pe(
      R"(const outer = @import_module("parts/outer.csl"); const own = @import_module("<tile_config>");
    fn main() void { outer.inner.count += own.step; })");
  files["parts/outer.csl"] = R"(const inner = @import_module("../inner.csl");)";
  files["inner.csl"] = "var count: u32; var unused: u32;";
  files["mine/tile_config.csl"] = "const step = 2;";
  Options options = options_for(files);
  options.import_paths = {"mine"};
  const Compiled compiled(options, {});
  const auto& symbols = compiled.interface({0, 0}).symbols;
  REQUIRE(symbols.size() == 1);
  CHECK(run_main(compiled).memory[0][symbols.at("outer.inner.count").address] == std::byte{2});
}

TEST_CASE("alignments and link sections decide addresses") {
  Options options = options_for(on_one_pe(R"(export var odd: u16; export var wide: [3]u16 align(256);
    export var fixed: u16 linksection(".here") = 9; var renamed: u16;
    comptime { @export(&renamed, .{.name = "other"}); }
    fn main() void { @assert(@bitcast(*u16, probe.hidden(@as(u16, 40960))).* == 9); probe.done(); })"));
  options.section_addresses = {{".here", 40960}};
  const Compiled compiled(options, {});
  const auto& symbols = compiled.interface({0, 0}).symbols;
  CHECK(symbols.at("wide").address % 256 == 0);
  CHECK(symbols.at("fixed").address == 40960);
  CHECK(symbols.contains("other"));
  CHECK(run_main(compiled).blocked_pes == 0);
}

TEST_CASE("the 16-bit float format decides scalar and vector arithmetic") {
  Options options = options_for(on_one_pe(R"(var x = [1]@fp16(){256.0};
    fn main() void {
      const all = @get_dsd(mem1d_dsd, .{.base_address = &x, .extent = 1});
      @faddh(all, all, 1.0);
      probe.record(@as(u16, x[0] + 1.0));
    })"));
  CHECK(run_main(Compiled(options, {})).records.at(0).value == 258);
  options.fp16_format = "bf16";
  CHECK(run_main(Compiled(options, {})).records.at(0).value == 256);
  options.fp16_format = "cb16";
  CHECK_THROWS_WITH(Compiled(options, {}), doctest::Contains("@faddh in the cb16 format is not supported"));
}

TEST_CASE("code finds exported symbols by their ids") {
  Files files =
      on_one_pe(R"(var a: i16 = -4; var b: i16 = 6; var data = [2]u16{1, 2}; var pointer: [*]u16 = &data;
    comptime { @export_symbol(a); @export_symbol(b, "second"); @export_symbol(pointer); }
    fn main() void {
      @assert(@get_symbol_id(main) == 3 and @has_exported_tensors());
      @assert(@get_symbol_value(i16, probe.hidden(@get_symbol_id(a))) == -4 and @get_symbol_value(i16, probe.x() + 1) == 6);
      @assert(@get_tensor_ptr(probe.x() + 2)[1] == 2);
      probe.done();
    })");
  files["layout.csl"] = R"(layout {
    @set_rectangle(1, 1); @set_tile_code(0, 0, "pe.csl");
    @export_name("a", i16, true); @export_name("second", i16, true); @export_name("pointer", [*]u16, true); @export_name("main", fn() void);
  })";
  CHECK(run_main(Compiled(options_for(files), {})).blocked_pes == 0);
}

}  // namespace wsesim::csl
