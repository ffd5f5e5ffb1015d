// Random programs of several stages, with every kind of boundary, function and schedule, against the
// reference.
#include <cstdlib>

#include "sim/core/error.hpp"
#include "sim/core/random.hpp"
#include "sim/core/text.hpp"
#include "tests/kernels/stencil/stencil_runs.hpp"

namespace wsesim::testing {
namespace {

class StagesCase {
 public:
  explicit StagesCase(std::uint64_t seed) : random_(seed) {
    axes_ = pick(3) == 0 ? 2 : 3;
    for (int axis = 0; axis < axes_; ++axis) grid_.push_back(7 + pick(6));
    fields_ = 1 + pick(3);
    radius_ = 1 + pick(3);
    is_deep_ = pick(5) == 0;
  }

  std::string config() {
    std::vector<std::string> order{"x", "y", "z"};
    if (pick(3) == 0) random_.shuffle(std::span(order));
    const bool one_column = pick(2) == 0;
    const auto pes = [&] { return one_column ? 12 : 1 + pick(6); };
    const int width = pes();
    const int height = pes();
    const char* preset = one_of({"wse2", "wse3"});
    std::string text = fmt::format("machine: {{preset: {}, mesh: [{}, {}]}}\nrun: {{threads: 1}}\nkernel:\n",
                                   preset, width, height);
    const auto key = [&](const char* name, const std::string& value) {
      text += fmt::format("  {}: {}\n", name, value);
    };
    key("type", "stencil");
    key("grid", list(axes_, [&](int axis) { return std::to_string(grid_[axis]); }));
    key("axes", "[" + join(order) + "]");
    key("steps", std::to_string(1 + pick(5)));
    key("dtype", one_of({"f32", "f32", "f32", "f16"}));
    key("blocks", one_of({"auto", "even", "uneven"}));
    key("directions", one_of({"in_turn", "together"}));
    key("halos", is_deep_ ? "auto" : one_of({"auto", "auto", "kept", "resent"}));
    key("factor", one_of({"true", "true", "false"}));
    key("overlap", one_of({"true", "false"}));
    key("chunks", one_of({"auto", "auto", "1"}));
    key("steps_per_exchange", std::to_string(is_deep_ ? 2 + pick(2) : 1));
    key("boundary", boundary());
    if (wraps_ && order[2] == "z") key("fold", one_of({"true", "false"}));
    key("scalars", "{s: 0.5, t: -0.25}");
    key("inputs", fmt::format("[k, {{line: {}}}]", "xyz"[pick(axes_)]));
    key("stages", list(1 + pick(3), [&](int index) { return stage(index == 0); }));
    if (!is_deep_ && pick(3) == 0)
      key("sources", list(1 + pick(2), [&](int) { return point(", signal: 'exp(-t)'"); }));
    if (pick(3) == 0) key("receivers", list(1 + pick(3), [&](int) { return point(""); }));
    return text;
  }

 private:
  int pick(int bound) { return static_cast<int>(random_.below(bound)); }
  const char* one_of(std::vector<const char*> words) { return words[pick(static_cast<int>(words.size()))]; }
  static std::string list(int count, const std::function<std::string(int)>& item) {
    std::vector<std::string> items;
    for (int index = 0; index < count; ++index) items.push_back(item(index));
    return "[" + join(items) + "]";
  }

  std::string by_axis() {
    std::vector<std::string> parts;
    for (int axis = 0; axis < axes_; ++axis) {
      const std::string word = one_of({"fixed", "zero", "zero", "periodic", "mirror"});
      wraps_ = wraps_ || (word == "periodic" && axis < 2);
      parts.push_back(fmt::format("{}: {}", "xyz"[axis], word));
    }
    return "{" + join(parts) + "}";
  }
  std::string boundary() {
    if (is_deep_ || pick(2) == 0) return by_axis();
    std::vector<std::string> parts{"k: " + by_axis(), "line: " + by_axis()};
    for (int field = 0; field < fields_; ++field) parts.push_back(fmt::format("f{}: {}", field, by_axis()));
    return "{" + join(parts) + "}";
  }
  std::string point(const char* more) {
    const std::string at = list(axes_, [&](int axis) { return std::to_string(pick(grid_[axis])); });
    return fmt::format("{{field: f{}, at: {}{}}}", pick(fields_), at, more);
  }

  std::string read() {
    const std::string name = pick(4) == 0 ? one_of({"k", "line"}) : fmt::format("f{}", pick(fields_));
    const int only = pick(axes_ + 2);  // One axis, all, or none.
    return name + list(axes_, [&](int axis) {
             return std::to_string(axis == only || only == axes_ ? pick(2 * radius_ + 1) - radius_ : 0);
           });
  }
  std::string term(bool may_reduce) {
    const std::string form = one_of({"0.25*{0}", "0.25*{0}", "{0}/3", "{0}", "s*{0}", "(s*t - 0.1)*{0}",
                                     "0.5*{0}*{1}", "t", "max({0}, {1})/2", "min({0}, s)", "abs({0} - {1})/4",
                                     "sqrt(1 + abs({0}))/4", "exp(-abs({0}))", "({0} > {1})/4",
                                     "select({0} <= s, {1}, 0.5)/2", may_reduce ? "maximum({0})/4" : "0.1"});
    const std::string first = read();
    return fmt::format(fmt::runtime(form), first, read());
  }
  std::string sum(bool may_reduce) {
    std::string text = term(may_reduce);
    for (int more = pick(4); more > 0; --more) text += one_of({" + ", " - "}) + term(may_reduce);
    return text;
  }
  std::string stage(bool sets_every_field) {
    std::vector<std::string> parts;
    for (int field = 0; field < fields_; ++field) {
      if (!sets_every_field && pick(2) == 0) continue;
      const int form = sets_every_field && field == 0 ? 2 : pick(5);
      const std::string start = form == 0   ? fmt::format("f{}", pick(fields_))
                                : form == 1 ? fmt::format("f{} + ", field)
                                            : "";
      parts.push_back(fmt::format("f{}: '{}{}'", field, start, form == 0 ? "" : sum(!is_deep_)));
    }
    if (!is_deep_ && pick(3) == 0) {
      const std::string function = one_of({"0.001*sum", "0.5*maximum", "0.5*minimum"});
      parts.push_back(fmt::format("s: '{}({})'", function, sum(false)));
    }
    if (parts.empty() || pick(4) == 0) parts.emplace_back("t: 'max(-1, min(1, t*s - 0.5))'");
    return "{" + join(parts) + "}";
  }

  Random random_;
  int axes_;
  std::vector<int> grid_;
  int fields_;
  int radius_;
  bool is_deep_;
  bool wraps_ = false;
};

}  // namespace

// WSESIM_STENCIL_CASES asks for a longer search.
TEST_CASE("random stages, boundaries and schedules are verified, however little SRAM they are given") {
  const char* asked = std::getenv("WSESIM_STENCIL_CASES");
  const int cases = asked != nullptr ? std::stoi(asked) : 300;
  int squeezed = 0;
  for (int seed = 0; seed < cases; ++seed) {
    const std::string text = StagesCase(seed).config();
    INFO("seed ", seed, "\n", text);
    Setting config = parse_yaml(text, "random.yaml");
    apply_override(config, "machine.pe.sram_bytes=400000");
    // Each round leaves a byte too few for the plan before, which brings more chunks and then other layouts.
    for (int round = 0; round < 4; ++round) {
      try {
        const Run run = run_config(config, stencil_registry());
        CHECK(run.report().verification->outputs > 0);
        CHECK(run.cycles() >= std::max(run.report().floor->cycles, run.report().bounds.at(0).cycles));
        apply_override(config, fmt::format("machine.pe.sram_bytes={}",
                                           std::ranges::max(run.host().record().sram_bytes) - 1));
        squeezed += round > 0 ? 1 : 0;
      } catch (const std::exception& error) {
        if (round == 0 || current_error().code() != ExitCode::DoesNotFit)
          FAIL_CHECK("round ", round, ": ", std::string(error.what()));
        break;
      }
    }
  }
  CHECK(squeezed > cases / 2);
}

}  // namespace wsesim::testing
