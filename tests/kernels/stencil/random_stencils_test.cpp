// Random stencils against a plain loop. The loop shares nothing with the kernel: it walks the tree from which
// the config's text was printed.
#include <cmath>
#include <cstdlib>

#include "kernels/stencil/language/box.hpp"
#include "sim/core/error.hpp"
#include "sim/core/random.hpp"
#include "sim/core/text.hpp"
#include "tests/kernels/stencil/stencil_runs.hpp"

namespace wsesim::testing {
namespace {

using stencil::Triple;

struct Tree {
  char kind = '#';  // # is a number, @ a field, ~ a sign, and $ the `let`, which is its one child.
  double number = 0;
  int field = 0;
  Triple offset{};
  std::vector<Tree> children;
};

class Case {
 public:
  explicit Case(std::uint64_t seed) : random_(seed) {
    dimensions_ = pick(4) == 0 ? 2 : 3;
    for (int axis = 0; axis < dimensions_; ++axis) grid_[axis] = 1 + pick(10);
    boundary_ = one_of({"fixed", "fixed", "zero", "zero", "periodic"});
    margin_ = boundary_ == "fixed" && pick(4) == 0 ? 1 : 0;
    radius_ = 1 + pick(boundary_ == "fixed" ? 3 : 5);
    is_star_ = pick(2) == 0;
    is_half_ = pick(5) == 0;
    steps_ = is_half_ ? 1 : 1 + pick(4);
    updates_.resize(1 + pick(3));
    fields_ = static_cast<int>(updates_.size()) + pick(2);
    let_ = sum(1 + pick(3), 0);
    for (Tree& update : updates_) {
      update = pick(4) == 0 ? Tree{'@', 0, pick(fields_)} : sum(1 + pick(6), 2);
    }
  }

  std::string config() {
    Triple order{0, 1, 2};
    if (pick(3) == 0) random_.shuffle(std::span<int>(order));
    const bool one_column = pick(3) > 0;
    const auto pes = [&](int axis) { return one_column ? grid_[order[axis]] + pick(2) : 1 + pick(5); };
    const int width = pes(0);
    const int height = pes(1);
    std::string text =
        fmt::format("machine: {{preset: {}, mesh: [{}, {}], ", one_of({"wse2", "wse3"}), width, height);
    text += fmt::format("pe: {{sram_bytes: 200000}}, fabric: {{filters: {}}}}}\n", one_of({"0", "6", "6"}));
    text +=
        fmt::format("output: {{values: true}}\nrun: {{threads: 1}}\nkernel:\n  type: stencil\n  grid: {}\n",
                    text_of(grid_));
    text += fmt::format("  steps: {}\n  boundary: {}\n  dtype: f{}\n", steps_, boundary_, is_half_ ? 16 : 32);
    text += fmt::format("  axes: [{}, {}, {}]\n", "xyz"[order[0]], "xyz"[order[1]], "xyz"[order[2]]);
    text += "  exchange: " + one_of({"auto", "auto", "neighbor"}) + "\n";
    text += "  overlap: " + one_of({"true", "false"}) + "\n";
    text += "  factor: " + one_of({"true", "true", "false"}) + "\n";
    int depth = grid_[order[2]];
    if (boundary_ == "fixed") depth -= 4 * radius_;  // The `let` may be shifted too.
    text += fmt::format("  chunks: {}\n", 1 + pick(std::max(1, depth)));
    if (margin_ > 0) text += "  margin: 1\n";
    if (fields_ > std::ssize(updates_)) text += fmt::format("  inputs: [f{}]\n", fields_ - 1);
    text += "  let:\n    shared: " + text_of(let_) + "\n  update:\n";
    for (std::size_t field = 0; field < updates_.size(); ++field) {
      text += fmt::format("    f{}: {}\n", field, text_of(updates_[field]));
    }
    return text;
  }

  // The largest difference from the loop, as a share of what is allowed.
  double difference(const Run& run) {
    for (int field = 0; field < fields_; ++field) {
      const std::vector<float>& input = stored(run, fmt::format("input/f{}", field));
      state_.emplace_back(input.begin(), input.end());
    }
    double largest = 1;
    for (int step = 0; step < steps_; ++step) largest = std::max(largest, advance());
    double worst = 0;
    for (int field = 0; field < fields_; ++field) {
      const std::vector<float>& output = stored(run, fmt::format("output/f{}", field));
      for (std::size_t i = 0; i < output.size(); ++i) {
        const double error = std::abs(output[i] - state_[field][i]);
        if (!(error <= worst)) worst = std::isnan(error) ? INFINITY : error;
      }
    }
    return worst / (largest * (is_half_ ? 2e-2 : 1e-4));
  }

 private:
  int pick(int bound) { return static_cast<int>(random_.below(bound)); }
  std::string one_of(std::vector<std::string> words) { return words[pick(static_cast<int>(words.size()))]; }

  Triple offset() {
    Triple result{};
    const int only = pick(dimensions_);
    for (int axis = 0; axis < dimensions_; ++axis) {
      if (!is_star_ || axis == only) result[axis] = pick(2 * radius_ + 1) - radius_;
    }
    return result;
  }
  Tree number() { return {'#', std::array{0.25, 0.25, 0.5, 0.1, 1.0}[pick(5)]}; }
  Tree read() { return {'@', 0, pick(2) == 0 ? 0 : pick(fields_), offset()}; }
  static Tree both(char kind, Tree left, Tree right) {
    return {kind, 0, 0, {}, {std::move(left), std::move(right)}};
  }

  Tree term(int depth) {
    switch (pick(depth > 0 ? 11 : 6)) {
      case 0: return read();
      case 1: return {'~', 0, 0, {}, {read()}};
      case 2: return both('/', read(), {'#', 3});
      case 6: return number();
      case 7: return {'$', 0, 0, pick(3) == 0 ? offset() : Triple{}, {let_}};
      case 8: return both('*', number(), sum(2 + pick(2), depth - 1));
      case 9: return both('*', both('*', number(), sum(1 + pick(2), 0)), read());
      case 10: {
        const Tree base = read();
        return both('/', pick(2) == 0 ? number() : read(), both('+', {'#', 2}, both('*', base, base)));
      }
      default: return both('*', number(), read());
    }
  }
  Tree sum(int terms, int depth) {
    Tree tree = term(depth);
    while (--terms > 0) tree = both(pick(3) == 0 ? '-' : '+', std::move(tree), term(depth));
    return tree;
  }

  std::string text_of(Triple values) const {
    return dimensions_ == 2 ? fmt::format("[{},{}]", values[0], values[1])
                            : fmt::format("[{},{},{}]", values[0], values[1], values[2]);
  }
  std::string text_of(const Tree& tree) const {
    switch (tree.kind) {
      case '#': return fmt::format("{}", tree.number);
      case '@': return fmt::format("f{}{}", tree.field, text_of(tree.offset));
      case '$': return "shared" + text_of(tree.offset);
      case '~': return "-" + text_of(tree.children[0]);
      default:
        return fmt::format("({} {} {})", text_of(tree.children[0]), tree.kind, text_of(tree.children[1]));
    }
  }

  std::size_t index_of(Triple cell) const { return (cell[0] * grid_[1] + cell[1]) * grid_[2] + cell[2]; }

  double value(const Tree& tree, Triple cell, bool& outside) const {
    for (int axis = 0; axis < 3; ++axis) cell[axis] += tree.offset[axis];
    const auto child = [&](int which) { return value(tree.children[which], cell, outside); };
    switch (tree.kind) {
      case '#': return tree.number;
      case '$': return child(0);
      case '~': return -child(0);
      case '+': return child(0) + child(1);
      case '-': return child(0) - child(1);
      case '*': return child(0) * child(1);
      case '/': return child(0) / child(1);
      default: break;
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (boundary_ == "periodic") cell[axis] = (cell[axis] + 100 * grid_[axis]) % grid_[axis];
      if (cell[axis] >= 0 && cell[axis] < grid_[axis]) continue;
      outside = true;
      return 0;
    }
    return state_[tree.field][index_of(cell)];
  }

  bool in_margin(const Tree& update, Triple cell) const {
    const Tree* root = &update;
    Triple offset{};
    for (; root->kind == '$'; root = root->children.data()) offset = root->offset;
    for (int axis = 0; axis < 3; ++axis) offset[axis] += root->offset[axis];
    if (root->kind == '@' && offset == Triple{}) return false;  // A plain copy is of the whole field.
    for (int axis = 0; axis < dimensions_; ++axis) {
      if (cell[axis] < margin_ || cell[axis] >= grid_[axis] - margin_) return true;
    }
    return false;
  }

  // Returns the largest magnitude.
  double advance() {
    double largest = 0;
    auto next = state_;
    for (std::size_t field = 0; field < updates_.size(); ++field) {
      for (int i = 0; i < std::ssize(next[field]); ++i) {
        const Triple cell{i / grid_[2] / grid_[1], i / grid_[2] % grid_[1], i % grid_[2]};
        bool outside = in_margin(updates_[field], cell);
        const double result = value(updates_[field], cell, outside);
        if (!outside || boundary_ != "fixed") next[field][i] = result;
        largest = std::max(largest, std::abs(next[field][i]));
      }
    }
    state_ = std::move(next);
    return largest;
  }

  Random random_;
  int dimensions_;
  Triple grid_{1, 1, 1};
  std::string boundary_;
  int margin_;
  int radius_;
  bool is_star_;
  bool is_half_;
  int steps_;
  int fields_;
  Tree let_;
  std::vector<Tree> updates_;
  std::vector<std::vector<double>> state_;
};

}  // namespace

// WSESIM_STENCIL_CASES asks for a longer search.
TEST_CASE("random expressions, grids and meshes match a plain loop") {
  const char* asked = std::getenv("WSESIM_STENCIL_CASES");
  const int cases = asked != nullptr ? std::stoi(asked) : 300;
  int without_work = 0;
  for (int seed = 0; seed < cases; ++seed) {
    Case random_case(seed);
    const std::string config = random_case.config();
    INFO("seed ", seed, "\n", config);
    try {
      const Run run = run_config(parse_yaml(config, "random.yaml"), stencil_registry());
      REQUIRE(random_case.difference(run) <= 1);
      REQUIRE(run.result().cycles >= run.report().bounds.at(0).cycles);
      REQUIRE(run.result().cycles >= run.report().floor->cycles);
    } catch (const std::exception& error) {
      const std::string message = error.what();
      if (message.find("no cell of") == std::string::npos && message.find("no work") == std::string::npos)
        FAIL(message);
      ++without_work;
    }
  }
  CHECK(without_work < cases / 3);
}

}  // namespace wsesim::testing
