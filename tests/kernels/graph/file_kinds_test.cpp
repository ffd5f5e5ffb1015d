// Files as data sets and other programs write them: those that are read, and those that only look like a
// list.
#include <fmt/core.h>

#include "tests/kernels/graph/reading.hpp"
#include "tests/support/numpy_bytes.hpp"

namespace wsesim {
namespace {

using namespace testing;

std::string table_of(int rows, int columns, const std::string& separator, const auto& cell) {
  std::string text;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      text += fmt::format("{}{}", cell(row, column), column + 1 < columns ? separator : "\n");
    }
  }
  return text;
}

std::pair<std::string, std::string> array(const std::string& name, const std::string& shape,
                                          const std::vector<std::int64_t>& values) {
  return {name + ".npy", npy_bytes("<i8", shape, values)};
}

TEST_CASE("a header finds the ends of an edge in any column, however it spells them") {
  for (const std::string text : {
           "year,src_node_id,dst_node_id\n1999,2,0\n1998,0,1\n",
           "year src_node_id dst_node_id\n1999 2 0\n1998 0 1\n",
           "kind;Target Index;Source Index\n9;0;2\n8;1;0\n",
           "# line to_station from_station\n9 0 2\n8 1 0\n",
           "src_type,dst_type,dst_id,src_id\n9,9,0,2\n8,8,1,0\n",
           "batch\tprotein1\tprotein2\n9\t2\t0\n8\t0\t1\n",
           "head,relation,tail\n2,9,0\n0,8,1\n",
           "target,year,source\n(id),(AD),(id)\n0,9,2\n1,8,0\n",
           "id,u,v\n9,2,0\n8,0,1\n",
           "timestamp,caller,callee\n9,2,0\n8,0,1\n",
           "source,target,year\n2,0,1999\n0,1,1998\n",
       }) {
    CAPTURE(text);
    CHECK(entries("e.csv", text) == "2,0 0,1");
  }
  refused("e.csv", "season,home,away\n9,2,0\n", {"Name them source and target"});
  refused("e.csv", "src_port,dst_port,src_host,dst_host\n9,8,2,0\n", {"Name them source and target"});
}

TEST_CASE("NetworkX's attributes give the weights, and an edge without one weighs 1") {
  CHECK(
      entries("g",
              "0 1 {'lanes': 2, 'weight': 2.5}\n1 2 {}\n2 0 {'weight': np.float64(-3.0), 'a': 'b # c'}\n") ==
      "0,1=2.5 1,2=1 2,0=-3");
  CHECK(entries("g", "0,1,{'weight': 2, 'a': 1}\n1,2,{'weight': 3}\n") == "0,1=2 1,2=3");
  CHECK(entries("g", "0 1 {}\n1 2 {'color': 'red'}\n") == "0,1 1,2");
  refused("g", "0 1 {'weight': 'heavy'}\n", {"g:1", "not a finite number"});
}

TEST_CASE("a list is held to the count of edges that it states, in any wording") {
  for (const std::string said :
       {"# 3 nodes, {} edges", "% asym unweighted\n% {} 3 3", "# n=3 m={}", "# {} edges",
        "# Number of edges: {}", "// vertices = 3; directed edges = {}; 2020"}) {
    const auto stating = [&](const char* count) {
      return fmt::format(fmt::runtime(said), count) + "\n1 2\n2 3\n3 1\n";
    };
    CHECK(read("e.txt", stating("3")).entries() == 3);
    refused("e.txt", stating("1,234"), {"states 1234 edges", "holds 3"});
  }
  refused("e.txt", "# 3 edges\n1 2\n2", {"e.txt:3", "cut short"});
  // Both directions of two edges, and three loops.
  for (const int stated : {2, 3, 5, 7}) {
    CHECK(read("e.txt", fmt::format("# Nodes: 3 Edges: {}\n0 1\n1 0\n1 2\n2 1\n0 0\n1 1\n2 2\n", stated))
              .entries() == 7);
  }
  CHECK(read("e.txt", "# Nodes: 2 Edges: 1\n# Nodes: 9 Edges: 30\n# We removed 7 edges\n0 1\n").entries() ==
        1);
}

TEST_CASE("a bipartite list is refused if its two sides share ids") {
  refused("out.clubs", "% bip unweighted\n1 1\n2 1\n3 2\n", {"out.clubs:1", "bipartite", "Add 4"});
  refused("r.csv", "user_id,item_id\n0,0\n1,0\n", {"bipartite"});
  CHECK(read("out.clubs", "% bip unweighted\n1 5\n2 5\n3 6\n").rows == 5);
  CHECK(read("e.txt", "# not bipartite\n0 1\n1 2\n").rows == 3);
}

TEST_CASE("a dense matrix and a transposed list are refused at any size") {
  const auto ring = [](int row, int column) { return column == row + 1 ? 1 : 0; };
  const auto distance = [](int row, int column) { return std::abs(row - column) * 0.5; };
  for (const std::string separator : {",", " ", "\t", ";"}) {
    for (const int size : {3, 4, 6, 20, 1100}) {
      refused("a.txt", table_of(size, size, separator, ring), {"dense adjacency matrix"});
      refused("a.txt", table_of(size, size, separator, distance), {"dense adjacency matrix"});
    }
    for (const int edges : {4, 9, 5000}) {
      refused("a.txt", table_of(2, edges, separator, std::plus<>()), {"edge_index", "transpose"});
    }
  }
  refused("a.csv", ",0,1,2,3\n0,0,1,0,0\n1,1,0,1,0\n2,0,1,0,1\n3,0,0,1,0\n", {"dense"});
  refused("a.csv", "V1,V2,V3,V4,V5\n" + table_of(5, 5, ",", ring), {"dense"});
  CHECK(entries("a.txt", "0 1 5\n1 2 6\n2 0 7\n") == "0,1=5 1,2=6 2,0=7");
}

TEST_CASE("a METIS file is known under any name, unless it is a list as well") {
  CHECK(entries("path.txt.gz", gzipped("3 2\n2\n1 3\n2\n")) == "0,1 1,0 1,2 2,1");
  const ScratchFolder scratch;
  const std::string ring = scratch.write("ring.txt", "4 4\n2 4\n1 3\n2 4\n1 3\n");
  check_error<InputError>([&] { read_graph_file(ring); }, {"METIS", "metis or edges"});
  CHECK(read_graph_file(ring, "metis").entries() == 8);
  refused("e.txt", "4 9\n0 1\n1 2\n2 3\n3 0\n", {"e.txt:1", "counts of vertices"});
  refused("e.txt", "3 2\n0 1 0.5\n1 2 0.5\n", {"e.txt:1", "counts of vertices"});
}

TEST_CASE("every foreign file gets the one refusal, which quotes its first line if that is text") {
  for (const char* name : {"a.csv", "a.graph", "a.mtx", "a.npz", "a.npy"}) {
    refused(name, "version https://example.org/v1\noid sha256:ab\nsize 12\n",
            {"not a graph format", "'version https", "METIS"});
    refused(name, "\x80\x04\x95}\x94.", {"not a graph format that wsesim reads. Convert"});
  }
  for (const std::string& bytes : std::vector<std::string>{
           "*Vertices 2\n1 \"a\"\n2 \"b\"\n*Arcs\n1 2 1\n", "[[0, 1, 2, 3], [1, 2, 3, 0]]",
           "- [0, 1]\n- [0, 2]\n", table_of(50, 40, " ", std::plus<>()),
           "{\"source\": 0, \"target\": 0}\n{\"source\": 0, \"target\": 1}\n", "p sp 3 2\na 1 2 7\na 2 3 7\n",
           "0 1 2\n1\n2 0 1 3\n3 0\n", "3 5\n1 2 4\n2 3\n3 4 5\n", "{\"edges\": [[0, 1], [1, 2]]}",
           "graph [\n  node [\n    id 0\n  ]\n]\n", "digraph G {\n0 -> 1;\n1 -> 2;\n}\n",
           zipped({{"edges.csv", "0,1\n"}}),
           gzipped("a.mtx" + std::string(507, '\0') +
                   "%%MatrixMarket matrix coordinate pattern general\n")}) {
    refused("graph", bytes, {"not a graph format"});
  }
  const ScratchFolder scratch;
  scratch.write("SET_A.txt", "1, 2\n");
  check_error<InputError>([&] { read_graph_file(scratch.path()); }, {"not a graph format", "OGB"});
}

TEST_CASE("the graph of a data set's .npz is found among its other arrays") {
  const std::pair<std::string, std::string> pickled{"names.npy", npy_bytes<char>("|O", "(1,)", {'x'})};
  CHECK(entries("a.npz", zipped({pickled, array("attr_indptr", "(1,)", {0}),
                                 array("adj_indptr", "(3,)", {0, 1, 2}), array("adj_indices", "(2,)", {1, 0}),
                                 array("adj_data", "(2,)", {5, 7}), array("adj_shape", "(2,)", {2, 2})})) ==
        "0,1=5 1,0=7");
  CHECK(entries("a.npz", zipped({pickled, array("edges", "(3, 2)", {0, 1, 0, 2, 2, 1})})) == "0,1 0,2 2,1");
  CHECK(entries("a.npz", zipped({array("src", "(2,)", {0, 2}), array("dst", "(2,)", {1, 0})})) == "0,1 2,0");
  const auto edges = array("edge_index", "(2, 3)", {0, 0, 4, 1, 4, 1});
  CHECK(entries("a.npz", zipped({edges, array("edge_weight", "(3,)", {5, 6, 7})})) == "0,1=5 0,2=6 2,1=7");
  CHECK(read("a.npz", zipped({edges, array("num_nodes", "()", {6})})).rows == 6);
  refused("a.npz", zipped({edges, array("num_nodes", "()", {4})}), {"num_nodes is 4"});
}

TEST_CASE("a binary OGB data set is read from its folder or its data.npz, with its isolated vertices") {
  const ScratchFolder scratch;
  const auto write = [&](std::int64_t second_graph_edges) {
    scratch.write("raw/data.npz", zipped({array("edge_index", "(2, 3)", {0, 1, 0, 1, 0, 1}),
                                          array("num_nodes_list", "(2,)", {3, 2}),
                                          array("num_edges_list", "(2,)", {2, second_graph_edges})}));
  };
  write(1);
  for (const char* name : {"", "raw", "raw/data.npz"}) {
    const GraphFile file = read_graph_file(scratch.path(name));
    CHECK(file.rows == 5);
    CHECK(entries_text(file) == "0,1 1,0 3,4");
  }
  write(2);
  check_error<InputError>([&] { read_graph_file(scratch.path()); }, {"fewer edges"});
}

}  // namespace
}  // namespace wsesim
