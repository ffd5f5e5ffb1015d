#include "sim/run/config/yaml.hpp"

#include "sim/core/error.hpp"
#include "sim/run/config/setting_edits.hpp"
#include "tests/support/errors.hpp"

namespace wsesim::testing {
namespace {

void check_yaml_refused(const std::string& text, std::initializer_list<std::string> parts) {
  check_error<InputError>([&] { parse_yaml(text, "a.yaml"); }, parts);
}

TEST_CASE("a file saved on Windows reads like a clean one, and each value knows its line") {
  const Setting config = parse_yaml("\xEF\xBB\xBF# title\r\nrun:\r\n\r\n  seed: 1_000\r\n", "a.yaml");
  CHECK(config.brief() == "{run: {seed: 1_000}}");
  CHECK(find_dotted(config, "run.seed")->origin == "a.yaml:4");
}

TEST_CASE("a map's own keys win over merged ones, and an earlier merge over a later") {
  const Setting config =
      parse_yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}\nd: *b", "a.yaml");
  CHECK(config.find("c")->brief() == "{x: 3, y: 1, z: 2}");
  CHECK(config.find("d")->brief() == "{y: 2, z: 2}");
}

TEST_CASE("ambiguous or broken YAML is refused with its line") {
  check_yaml_refused("run:\n  seed: 1\n  seed: 2\n", {"a.yaml:3", "'seed' is repeated", "a.yaml:2"});
  check_yaml_refused("a: 1\n---\na: 2\n", {"a.yaml:3", "second YAML document"});
  check_yaml_refused("a: [1, 2\nb: 3\n", {"a.yaml:", "not valid YAML"});
  check_yaml_refused("a:\n\tb: 1\n", {"a.yaml:2", "tabs"});
  check_yaml_refused("a:\u00a01\nb: 2\n", {"no-break"});
  check_yaml_refused("# title\ra: 1\r", {"carriage return"});
  check_yaml_refused("a: {<<: 3}", {"can merge only"});
}

TEST_CASE("an alias that holds itself is refused") { check_yaml_refused("a: &a [*a]", {"limit"}); }

TEST_CASE("awkward text survives being written and read") {
  for (const char* text :
       {"null", "~", "", "a: b", "# no", " x", "[1]", "*u", "two\nlines", "it's \"so\"", "é"}) {
    Setting config = Setting::map();
    config.set("key", Setting::scalar(text));
    CHECK(parse_yaml(to_yaml(config), "stored").find("key")->as_text() == text);
  }
}

TEST_CASE("--set adds, replaces and removes keys, and reaches into lists") {
  Setting config = parse_yaml("a: {b: 1, c: 2}\nlayers: [{out: 1}, {out: 2}]", "a.yaml");
  for (const char* change : {"a.b=[3, 4]", "a.c=null", "layers.1.out=7", "new.key=x=y"})
    apply_override(config, change);
  CHECK(config.brief() == "{a: {b: [3, 4]}, layers: [{out: 1}, {out: 7}], new: {key: x=y}}");
  check_error<InputError>([&] { apply_override(config, "a.b"); }, {"KEY=VALUE"});
  check_error<InputError>([&] { apply_override(config, "a.b="); }, {"no value"});
  check_error<InputError>([&] { apply_override(config, "layers.2.out=1"); }, {"no part '2'"});
}

}  // namespace
}  // namespace wsesim::testing
