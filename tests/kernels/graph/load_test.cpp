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
const GraphConfig kDirected{.symmetrize = Symmetrize::No};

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
  CHECK(entries("0 1\n", kDirected) == "1,0");
  CHECK(entries("0 1\n", {.transpose = true, .symmetrize = Symmetrize::No}) == "0,1");
  CHECK(entries("2 0\n1 0\n2 0\n0 0\n", kDirected) == "0,0 0,1 0,2 0,2");
}

TEST_CASE("by default a list is symmetrised if it says that it is undirected, and not if it says otherwise") {
  for (const std::string said : {"# Undirected graph: a.txt\n# Directed by a friend", "% sym unweighted",
                                 "// this graph is undirected", "# directed: false", "An UNDIRECTED network",
                                 "# Undirected\n# made from a directed graph"}) {
    CAPTURE(said);
    const LoadedGraph loaded = load(said + "\n0 1\n1 2\n");
    CHECK(entries_text(loaded.graph) == "0,1 1,0 1,2 2,1");
    CHECK(loaded.chosen_symmetrize == Symmetrize::Union);
    CHECK(entries(said + "\n0 1\n1 2\n", kDirected) == "1,0 2,1");
  }
  for (const std::string said :
       {"# Directed graph (each unordered pair of nodes is saved once)", "% asym", "# not undirected"}) {
    CHECK(entries(said + "\n0 1\n1 2\n") == "1,0 2,1");
  }
  CHECK(entries("Source,Target,Type\n0,1,Undirected\n") == "0,1 1,0");
  CHECK(entries("Source,Target,Type\n0,1,Directed\n") == "1,0");
  CHECK_FALSE(load("0 1\n", kDirected).chosen_symmetrize);
}

TEST_CASE("a list that does not say is refused if under 1% of its edges have their reverse") {
  const auto path_with_one_reverse = [](int edges) {
    std::string text = "1 0\n";
    for (int edge = 0; edge + 1 < edges; ++edge) text += fmt::format("{} {}\n", edge, edge + 1);
    return text;
  };
  CHECK(load(path_with_one_reverse(200)).graph.entries() == 200);
  for (const std::string& text : {path_with_one_reverse(201), std::string("0 0\n1 1\n0 1\n"),
                                  std::string("# Directed graph\n# Undirected graph\n0 1\n")}) {
    check_error<InputError>([&] { load(text); }, {"kernel.graph.symmetrize: true", "or false"});
  }
}

TEST_CASE("an OGB data set gets the inverse edges that its loader adds, with its repeats") {
  const auto load_ogb = [](const std::string& name, const std::string& edges) {
    const ScratchFolder scratch;
    scratch.write(name + "/raw/edge.csv", edges);
    scratch.write(name + "/raw/num-node-list.csv", "3\n");
    scratch.write(name + "/raw/num-edge-list.csv", "2\n");
    return load_graph({.file = scratch.path(name + "/")});
  };
  for (const char* name : {"ogbl-ddi", "ogbn_products", "products", "ogbg_molhiv"}) {
    const LoadedGraph loaded = load_ogb(name, "0,1\n1,2\n");
    CHECK(entries_text(loaded.graph) == "0,1 1,0 1,2 2,1");
    CHECK(loaded.chosen_symmetrize == Symmetrize::Union);
  }
  const LoadedGraph collab = load_ogb("ogbl_collab", "0,1\n0,1\n");
  CHECK(entries_text(collab.graph) == "0,1 0,1 1,0 1,0");
  CHECK(collab.chosen_symmetrize == Symmetrize::Mirror);
  CHECK(entries_text(load_ogb("ogbn_arxiv", "0,1\n1,2\n").graph) == "1,0 2,1");
  check_error<InputError>([&] { load_ogb("mine", "0,1\n1,2\n"); }, {"symmetrize"});
}

TEST_CASE("each step keeps the weights that it should") {
  const std::string text = kBanner + "3 3 6\n1 2 2\n1 2 3\n2 1 7\n1 3 4\n3 3 1\n3 3 8\n";
  CHECK(entries(text, {.weighted = true, .deduplicate = true}) == "0,1=5 0,2=4 1,0=7 2,2=9");
  CHECK(entries(text, {.weighted = true, .symmetrize = Symmetrize::Union}) ==
        "0,1=5 0,2=4 1,0=7 2,0=4 2,2=9");
  CHECK(entries(text, {.weighted = true, .self_loops = SelfLoops::Add}) ==
        "0,0=1 0,1=2 0,1=3 0,2=4 1,0=7 1,1=1 2,2=9");
  CHECK(entries(text, {.weighted = true, .self_loops = SelfLoops::Remove}) == "0,1=2 0,1=3 0,2=4 1,0=7");
  CHECK(load(text).warnings.at(0).find("values are ignored") != std::string::npos);
  check_error<InputError>([] { load("0 1\n", {.weighted = true}); }, {"no values"});
}

TEST_CASE("the size after each step is recorded, and the hash is that of the input") {
  const LoadedGraph loaded =
      load("0 1\n0 1\n1 2\n", {.symmetrize = Symmetrize::Union, .self_loops = SelfLoops::Add});
  std::string steps;
  for (const GraphStep& step : loaded.steps) steps += fmt::format("{} {}; ", step.name, step.entries);
  CHECK(steps == "read 3; symmetrized 4; self loops added 7; ");
  CHECK(loaded.input_hash == load("a,b\n1,2\n0,1\n0,1\n", kDirected).input_hash);
  CHECK(loaded.input_hash != load("0 1\n0 1\n0 2\n", kDirected).input_hash);
}

TEST_CASE("compacted ids are reported, and vertices keeps them as they are") {
  const LoadedGraph compacted = load("3 7\n7 3\n", {.symmetrize = Symmetrize::Union});
  CHECK(compacted.graph.original_ids == std::vector<std::uint64_t>{3, 7});
  CHECK(compacted.warnings.at(0).find("compacted") != std::string::npos);
  const Graph kept = load("3 7\n", {.vertices = 10, .symmetrize = Symmetrize::No}).graph;
  CHECK(kept.vertices == 10);
  CHECK(entries_text(kept) == "7,3");
  CHECK(kept.original_ids.empty());
  check_error<InputError>([] { load("3 7\n", {.vertices = 7}); }, {"need 8 vertices"});
}

TEST_CASE("first_id says that a list's ids count from 1") {
  const LoadedGraph loaded = load("1 3\n3 1\n", {.vertices = 3, .first_id = 1});
  CHECK(entries_text(loaded.graph) == "0,2 2,0");
  CHECK(loaded.graph.original_ids == std::vector<std::uint64_t>{1, 2, 3});
  CHECK_FALSE(loaded.may_count_from_one);
  CHECK(load("1 3\n3 1\n", {.vertices = 4}).may_count_from_one);
  CHECK_FALSE(load("0 3\n3 0\n", {.vertices = 4}).may_count_from_one);
  check_error<InputError>([] { load("1 3\n3 1\n", {.vertices = 3}); }, {"from 1", "first_id: 1"});
  check_error<InputError>([] { load("0 2\n2 0\n", {.vertices = 3, .first_id = 1}); }, {"count from 0"});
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
