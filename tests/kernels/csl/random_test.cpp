// Seeded random input. The evaluator runs a function as it is written, so it is a reference for the same
// function after optimisation, in the virtual machine.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdlib>
#include <random>

#include "tests/kernels/csl/harness.hpp"

namespace wsesim::csl {
namespace {

// WSESIM_CSL_SEEDS asks for a longer search.
int seeds(int usual) {
  const char* given = std::getenv("WSESIM_CSL_SEEDS");
  return given != nullptr ? std::atoi(given) : usual;
}

class RandomFunctions {
 public:
  explicit RandomFunctions(int seed)
      : random_(seed), type_(one_of({"i16", "u16", "i32", "u32", "u8", "i64"})) {}

  // `f2` may call `f1`, and so on.
  std::string text() {
    std::string code = fmt::format("const T = {};\nconst Pair = struct {{ p: T, q: T }};\n", type_);
    for (function_ = 0; function_ < 3; ++function_) {
      code += fmt::format(
          "{}fn f{}(first: T, out: *T) T {{\n var a = first; var b: T = 3; var c = first ^ 9;"
          " var s = Pair{{.p = 1, .q = a}}; var m = [4]T{{a, 2, 3, c}};\n{} return a + b + c + s.p + s.q + "
          "m[0] + m[3];\n}}\n",
          one_of({"", "", "inline ", "noinline "}), function_, statements(3));
    }
    return code;
  }

 private:
  int below(int count) { return static_cast<int>(random_() % count); }
  std::string one_of(std::initializer_list<const char*> words) {
    return words.begin()[below(static_cast<int>(words.size()))];
  }
  std::string variable() {
    return below(5) == 0 ? fmt::format("m[{} & 3]", one_of({"a", "b", "1"}))
                         : one_of({"a", "b", "c", "s.p", "s.q", "out.*"});
  }

  std::string expression(int depth) {
    if (depth == 0) return below(4) == 0 ? fmt::format("@as(T, {})", below(9)) : variable();
    const std::string left = expression(depth - 1);
    const std::string right = expression(below(depth));
    switch (below(8)) {
      case 0: return fmt::format("(if ({}) {} else {})", condition(depth - 1), left, right);
      case 1: return fmt::format("({} {} ({} | 1))", left, one_of({"/", "%"}), right);
      case 2: return fmt::format("({} {} {})", left, one_of({"<<", ">>"}), below(7));
      case 3: return fmt::format("@as(T, @as({}, {}))", one_of({"i8", "u16", "i32", "u3"}), left);
      default: return fmt::format("({} {} {})", left, one_of({"+", "-", "*", "&", "|", "^"}), right);
    }
  }

  std::string condition(int depth) {
    const std::string left = expression(depth);
    const std::string plain =
        fmt::format("{} {} {}", left, one_of({"<", "<=", ">", ">=", "==", "!="}), expression(0));
    return below(4) != 0 ? plain : fmt::format("!({}) {} {}", plain, one_of({"and", "or"}), condition(0));
  }

  std::string loop(int depth) {
    const int id = loops_++;
    ++open_loops_;
    const std::string body = statements(depth);
    --open_loops_;
    if (below(2) == 0)
      return fmt::format("for (@range(T, {})) |k{}| {{ b += k{}; {} }}", below(4), id, id, body);
    return fmt::format("var n{0}: T = 0; while (n{0} < 3 and ({1})) : (n{0} += 1) {{ {2} }}", id,
                       condition(0), body);
  }

  std::string statement(int depth) {
    const int kind = below(depth > 0 ? 12 : 7);
    if (kind == 0 && function_ > 0)
      return fmt::format("a = f{}(b, {});", below(function_), one_of({"out", "&m[1]", "&s.q", "out"}));
    if (kind == 1)
      return fmt::format("if ({}) {};", condition(1),
                         open_loops_ > 0 ? one_of({"break", "continue"}) : "return b");
    if (kind == 2) return "{ const t = a; a = b; b = t; }";
    if (kind < 7) return fmt::format("{} {}= {};", variable(), one_of({"", "", "+", "^"}), expression(2));
    if (kind == 7)
      return fmt::format("switch (a & 3) {{ 0 => {{ {} }}, 1, 2 => c += 1, else => {{}} }}",
                         statements(depth - 1));
    if (kind < 10) return loop(depth - 1);
    const std::string yes = statements(depth - 1);
    return fmt::format("if ({}) {{ {} }} else {{ {} }}", condition(1), yes, statements(depth - 1));
  }

  std::string statements(int depth) {
    std::string code;
    for (int count = below(depth + 2); count >= 0; --count) code += " " + statement(depth) + "\n";
    return code;
  }

  std::mt19937 random_;
  std::string type_;
  int function_ = 0;
  int loops_ = 0;
  int open_loops_ = 0;
};

}  // namespace

TEST_CASE("a random function gives at run time what it gives at compile time") {
  for (int seed = 0; seed < seeds(60); ++seed) {
    const std::string code = RandomFunctions(seed).text() + R"(
      var global: T = 0;
      fn both(x: T) T { var out: T = 5; const result = f2(x, &out); return result ^ out; }
      fn main() void {
        inline for ([4]T{0, 1, 6, 77}) |x| {
          @assert(both(probe.hidden(x)) == comptime both(x));
          global = 5;
          const result = f2(x, &global);
          @assert(result ^ global == comptime both(x));
        }
        probe.done();
      })";
    CAPTURE(code);
    REQUIRE(run_on_one_pe(code, {.pe = {.sram_bytes = seed % 2 == 0 ? 1 << 16 : 1 << 20}}).blocked_pes == 0);
  }
}

TEST_CASE("a damaged program compiles, or is refused with a position") {
  Files programs = files_in("language");
  const Files modules = programs;
  int refused = 0;
  for (int seed = 0; seed < seeds(600); ++seed) {
    std::mt19937 random(seed);
    std::string text =
        std::next(programs.begin(), static_cast<std::ptrdiff_t>(random() % programs.size()))->second;
    const auto boundary = [&] {
      return std::min(text.find_first_of(" (.,;[", random() % text.size()), text.size());
    };
    for (auto changes = 1 + random() % 2; changes > 0; --changes) {
      const std::size_t from = boundary();
      const std::string word = text.substr(from, text.find_first_of(" ),;]", from + 1) - from);
      const std::size_t at = boundary();
      const std::size_t length = text.find_first_of(" ),;]", at + 1) - at;
      const auto kind = random() % 8;
      text.replace(at, kind == 0 ? 0 : length,
                   kind == 1   ? ""
                   : kind == 2 ? std::string(1, static_cast<char>(random()))
                               : word);
    }
    CAPTURE(seed);
    Files files = on_one_pe(text);
    files.insert(modules.begin(), modules.end());
    Options options = options_for(files);
    options.limits.steps = 20'000;
    try {
      Compiled(options, {}).load();
    } catch (const Error& error) {
      ++refused;
      const std::string message = error.what();
      REQUIRE_MESSAGE(
          (message.find(".csl:") < message.find(": error: ") && message.find('^') != std::string::npos),
          message);
    }
  }
  CHECK(refused > 0);
}

}  // namespace wsesim::csl
