#include "sim/core/parameters.hpp"

#include "sim/core/error.hpp"
#include "tests/support/errors.hpp"

namespace wsesim {
namespace {

using testing::check_error;

struct Example {
  enum class Shape { Round, Square };
  Shape shape = Shape::Round;
  int corner_bytes = 4;
  std::optional<int> tile;

  void declare(Parameters& p) {
    p.choice("shape", shape, {"round", "square"}, "Its outline.");
    p.only_if(shape == Shape::Square, "shape is square",
              [&] { p.integer("corner_bytes", corner_bytes, {1, 5000}, "bytes", "A corner."); });
    p.group("inner", [&] { p.integer("tile", tile, {1, 9}, "", "A tile."); });
  }
};

Example read(std::initializer_list<std::pair<const char*, const char*>> pairs) {
  Setting settings;
  for (const auto& [key, text] : pairs) settings.set(key, Setting::scalar(text)).origin = "a.yaml:3";
  Example example;
  read_parameters(settings, "kernel", [&](Parameters& p) { example.declare(p); });
  return example;
}

TEST_CASE("numbers and choices are read as people type them") {
  CHECK(read({{"shape", "SQUARE"}, {"corner_bytes", "1_000"}}).corner_bytes == 1000);
  CHECK(read({{"shape", "square"}, {"corner_bytes", "2e3"}}).corner_bytes == 2000);
}

TEST_CASE("a bad key or value is named with its place") {
  check_error<InputError>([] { read({{"shap", "round"}}); }, {"a.yaml:3: kernel.shap", "mean 'shape'"});
  check_error<InputError>([] { read({{"shape", "sqare"}}); }, {"kernel.shape", "mean 'square'"});
  check_error<InputError>([] { read({{"corner_bytes", "2"}}); }, {"only if shape is square"});
  check_error<InputError>([] { read({{"shape", "square"}, {"corner_bytes", "0"}}); }, {"1 to 5000"});
  check_error<InputError>([] { read({{"shape", "square"}, {"corner_bytes", "1.5"}}); }, {"whole number"});
  check_error<InputError>([] { read({{"inner", "3"}}); }, {"kernel.inner", "keys with values"});
}

TEST_CASE("the stored config holds the keys in effect, and the description holds all") {
  Example example;
  const Declaration declare = [&](Parameters& p) { example.declare(p); };
  const auto rows = describe_parameters("kernel", declare);
  REQUIRE(rows.size() == 3);
  CHECK(rows[1].condition == "shape is square");
  CHECK(rows[2].key == "kernel.inner.tile");
  CHECK(rows[2].default_value == "auto");
  example.tile = 7;
  CHECK(store_parameters(declare).brief() == "{shape: round, inner: {tile: 7}}");
}

}  // namespace
}  // namespace wsesim
