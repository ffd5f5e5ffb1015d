// Builtins that lay out the rectangle and set its routes.
#include "kernels/csl/comptime/builtins/builtin.hpp"

namespace wsesim::csl {
namespace {

Mesh rectangle_of(BuiltinCall call) {
  if (!call.e.layout.rectangle) call.e.fail("@set_rectangle must come before {}", call.node.text);
  return *call.e.layout.rectangle;
}

Coord pe_argument(BuiltinCall call) {
  const Mesh mesh = rectangle_of(call);
  return {call.integer(0, 0, mesh.width - 1, "the PE's x"),
          call.integer(1, 0, mesh.height - 1, "the PE's y")};
}

Value set_rectangle(BuiltinCall call) {
  constexpr int kAny = std::numeric_limits<int>::max();
  if (call.e.layout.rectangle) call.e.fail("the rectangle is already set");
  const Mesh mesh{call.integer(0, 1, kAny, "the width"), call.integer(1, 1, kAny, "the height")};
  if (const Mesh wafer = call.e.workspace.machine.wafer;
      mesh.width > wafer.width || mesh.height > wafer.height) {
    throw CompileError(
        call.node.at,
        fmt::format(
            "a rectangle of {} x {} PEs does not fit. At most {} x {} does, unless machine.wafer is raised",
            mesh.width, mesh.height, wafer.width, wafer.height),
        CompileError::Blame::Program, ExitCode::DoesNotFit);
  }
  call.e.layout.rectangle = mesh;
  return call.e.nothing();
}

Value get_rectangle(BuiltinCall call) {
  Evaluator& e = call.e;
  const Options& options = e.workspace.options;
  constexpr std::array<std::string_view, 4> kNames{"width", "height", "fabric", "offsets"};
  const auto pair = [&](int x, int y) { return std::vector<Value>{{e.types.u16, x}, {e.types.u16, y}}; };
  const Mesh mesh = rectangle_of(call);
  const Mesh fabric = options.fabric.value_or(mesh);
  std::vector<Value> fields = pair(mesh.width, mesh.height);
  fields.push_back(e.struct_value(kNames, pair(fabric.width, fabric.height)));
  fields.push_back(e.struct_value(kNames, pair(options.offsets.x, options.offsets.y)));
  return e.struct_value(kNames, std::move(fields));
}

Value set_tile_code(BuiltinCall call) {
  Evaluator& e = call.e;
  const Coord pe = pe_argument(call);
  const SyntaxTree& tree = call.size() > 2 ? e.workspace.load(call.string(2), call.node.at)
                                           : e.workspace.load(e.workspace.options.file, {});
  const Value parameters = call.size() > 2 ? call.struct_at(3) : e.top_parameters();
  if (!e.layout.set_code(pe, tree, parameters, call.size() == 2 ? Position{} : call.node.at))
    e.fail("PE {} already has its code", pe);
  e.note_progress();
  return e.nothing();
}

Value set_color_config(BuiltinCall call) {
  Evaluator& e = call.e;
  const Coord pe = pe_argument(call);
  const int color = routable_color(e, call.known(2));
  if (!e.layout.set_color(pe, color, color_config_of(e, call.known(3)), e.user_position()))
    e.fail("colour {} is already configured at PE {}", color, pe);
  e.note_progress();
  return e.nothing();
}

Value set_local_color_config(BuiltinCall call) {
  Evaluator& e = call.e;
  const int color = routable_color(e, call.known(0));
  if (!call.setup().colors.try_emplace(color, color_config_of(e, call.known(1)), e.user_position()).second)
    e.fail("colour {} is already configured at this PE", color);
  return e.nothing();
}

}  // namespace

std::vector<Builtin> layout_builtins() {
  using enum Builtin::Where;
  return {
      {"@set_rectangle", 2, 2, set_rectangle, Layout},
      {"@get_rectangle", 0, 0, get_rectangle},
      {"@set_tile_code", 2, 4, set_tile_code, Layout},
      {"@set_color_config", 4, 4, set_color_config, Layout},
      {"@set_local_color_config", 2, 2, set_local_color_config, ComptimeBlock},
      // A filter goes by the number of its colour.
      {"@get_filter_id", 1, 1,
       [](BuiltinCall c) { return Value{c.e.types.u16, routable_color(c.e, c.known(0))}; }},
  };
}

}  // namespace wsesim::csl
