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

TEST_CASE("aliases that stand for a huge or a deep tree are refused") {
  std::string wide = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  std::string deep = wide;
  for (int level = 1; level < 70; ++level) {
    wide += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", level, level - 1);
    deep += fmt::format("a{0}: &a{0} [*a{1}]\n", level, level - 1);
  }
  check_yaml_refused(wide, {"a.yaml:12", "limit"});
  check_yaml_refused(deep, {"a.yaml:64", "limit"});
  check_yaml_refused(std::string(2'000'000, '['), {"limit"});
}

TEST_CASE("an unclosed quote is refused with its line, whatever follows it") {
  for (const std::string rest :
       {"", "\n", "\nrun: {seed: 1}\n", "\n  values: true\"\n", "\nb: \"c\"\n", "\nb: c\\q\n", "\n---\n"}) {
    CAPTURE(rest);
    check_yaml_refused("output:\n  file: \"a.h5" + rest, {"a.yaml:2", "quote"});
  }
  check_yaml_refused("\xEF\xBB\xBF# it's\r\na: &x 'b''\r\nc: 1\r\n", {"a.yaml:2", "quote"});
  check_yaml_refused("a: {b: \"c}\nd: 1\n", {"a.yaml:1", "quote"});
  Setting config = Setting::map();
  check_error<InputError>([&] { apply_override(config, "a=\"b\n"); }, {"--set", "quote"});
  CHECK(parse_yaml("- 'a\n  b: c'\n", "a.yaml").items.at(0).text == "a b: c");
  CHECK(parse_yaml("a: \"b\n  c: d\"\ne: it's 5\"\nf: |\n  \"g\n", "a.yaml").find("a")->text == "b c: d");
}

TEST_CASE("a comma outside any brackets is refused") {
  for (const char* text :
       {"{kernel: {type: traffic}, machine: {mesh: [2, 2]}},", ",", "[1],\n[2]", "\"a\",", "---\n,"}) {
    check_yaml_refused(text, {"a.yaml:", "comma"});
  }
  Setting config = Setting::map();
  check_error<InputError>([&] { apply_override(config, "a=[2, 2],"); }, {"--set", "comma"});
}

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
