#include "kernels/graph/load.hpp"

#include "sim/core/error.hpp"
#include "sim/core/parameters.hpp"
#include "tests/kernels/graph/samples.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim {
namespace {

using namespace testing;

const std::string kBanner = "%%MatrixMarket matrix coordinate real general\n";

LoadedGraph load(const std::string& text, GraphConfig config = {}) {
  const ScratchFolder scratch;
  config.file = scratch.write("graph.txt", text);
  return load_graph(config);
}

std::string entries(const std::string& text, const GraphConfig& config = {}) {
  return entries_text(load(text, config).graph);
}

TEST_CASE("a matrix's row aggregates from its columns, and a list's target from its sources") {
  CHECK(entries(kBanner + "2 2 1\n1 2 1\n") == "0,1");
  CHECK(entries("0 1\n") == "1,0");
  CHECK(entries("0 1\n", {.transpose = true}) == "0,1");
  CHECK(entries("2 0\n1 0\n2 0\n0 0\n") == "0,0 0,1 0,2 0,2");
}

TEST_CASE("a list in which no edge has its reverse draws a warning that names symmetrize") {
  const LoadedGraph loaded = load("0 1\n1 2\n2 2\n");
  REQUIRE(loaded.warnings.size() == 1);
  CHECK(loaded.warnings[0].find("symmetrize") != std::string::npos);
  CHECK(load("0 1\n1 2\n", {.symmetrize = true}).warnings.empty());
  CHECK(load("0 1\n1 2\n1 0\n").warnings.empty());
}

TEST_CASE("each step keeps the weights that it should") {
  const std::string text = kBanner + "3 3 6\n1 2 2\n1 2 3\n2 1 7\n1 3 4\n3 3 1\n3 3 8\n";
  CHECK(entries(text, {.weighted = true, .deduplicate = true}) == "0,1=5 0,2=4 1,0=7 2,2=9");
  CHECK(entries(text, {.weighted = true, .symmetrize = true}) == "0,1=5 0,2=4 1,0=7 2,0=4 2,2=9");
  CHECK(entries(text, {.weighted = true, .self_loops = SelfLoops::Add}) ==
        "0,0=1 0,1=2 0,1=3 0,2=4 1,0=7 1,1=1 2,2=9");
  CHECK(entries(text, {.weighted = true, .self_loops = SelfLoops::Remove}) == "0,1=2 0,1=3 0,2=4 1,0=7");
  CHECK(load(text).notes.at(0).find("values are ignored") != std::string::npos);
  check_error<InputError>([] { load("0 1\n", {.weighted = true}); }, {"no values"});
}

TEST_CASE("the size after each step is recorded, and the hash is that of the input") {
  const LoadedGraph loaded = load("0 1\n0 1\n1 2\n", {.symmetrize = true, .self_loops = SelfLoops::Add});
  std::string steps;
  for (const GraphStep& step : loaded.steps) steps += fmt::format("{} {}; ", step.name, step.entries);
  CHECK(steps == "read 3; symmetrized 4; self loops added 7; ");
  CHECK(loaded.input_hash == load("a,b\n1,2\n0,1\n0,1\n").input_hash);
  CHECK(loaded.input_hash != load("0 1\n0 1\n0 2\n").input_hash);
}

TEST_CASE("compacted ids are reported, and vertices keeps them as they are") {
  const LoadedGraph compacted = load("3 7\n7 3\n", {.symmetrize = true});
  CHECK(compacted.graph.original_ids == std::vector<std::uint64_t>{3, 7});
  CHECK(compacted.notes.at(0).find("compacted") != std::string::npos);
  const Graph kept = load("3 7\n", {.vertices = 10}).graph;
  CHECK(kept.vertices == 10);
  CHECK(entries_text(kept) == "7,3");
  CHECK(kept.original_ids.empty());
  check_error<InputError>([] { load("3 7\n", {.vertices = 7}); }, {"need 8 vertices"});
}

TEST_CASE("a rectangular matrix is refused unless it is padded, and an array's zeros are not edges") {
  check_error<InputError>([] { load(kBanner + "2 3 1\n1 3 1\n"); }, {"2 x 3", "vertices: 3"});
  CHECK(entries(kBanner + "2 3 1\n1 3 1\n", {.vertices = 3}) == "0,2");
  CHECK(entries("%%MatrixMarket matrix array real general\n2 2\n0\n1\n0\n0\n") == "1,0");
}

TEST_CASE("a config has a file or a generator, and no key that would be ignored") {
  const auto read = [](const std::vector<std::pair<std::string, std::string>>& keys, bool generated) {
    Setting settings = Setting::map();
    for (const auto& [key, text] : keys) settings.set(key, Setting::scalar(text));
    if (generated) {
      Setting& generate = settings.set("generate", Setting::map());
      generate.set("vertices", Setting::scalar("10"));
      generate.set("entries", Setting::scalar("20"));
    }
    GraphConfig config;
    read_parameters(settings, "graph", [&](Parameters& p) { config.declare(p); });
    return config;
  };
  CHECK(load_graph(read({}, true)).graph.entries() == 20);
  check_error<InputError>([&] { read({}, false); }, {"graph.file", "required"});
  check_error<InputError>([&] { read({{"file", "a.mtx"}}, true); }, {"not both"});
  check_error<InputError>([&] { read({{"vertices", "10"}}, true); }, {"graph.vertices", "ignored"});
  check_error<InputError>([&] { read({{"weighted", "true"}}, true); }, {"no values"});
}

}  // namespace
}  // namespace wsesim
