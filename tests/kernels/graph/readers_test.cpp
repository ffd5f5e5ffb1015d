#include "kernels/graph/facts.hpp"
#include "sim/core/error.hpp"
#include "tests/kernels/graph/reading.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/numpy_bytes.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim {
namespace {

using namespace testing;

std::string mtx(const std::string& rest) { return "%%MatrixMarket matrix " + rest; }

TEST_CASE("an edge list reads the same however it was saved") {
  for (const std::string text : {
           "2 0 0.5\n0 1 3\n",
           "2\t0\t0.5\r\n0\t\t1 3",
           "2,0,0.5\r0, 1, 3\r",
           "\357\273\2772;0;0,5\n;;\n0;1;3\n",
           "# A comment\n% another\n\n  2   0 0.5 # and one here\n0 1 3\n\n",
           "Citations, 2020\n\nSource,Target,Weight\n2,0,0.5\n0,1,3\n",
           "My small graph\n2 0 0.5\n0 1 3\n",
           "\"from\",\"to\",\"w\"\n\"2\",\"0\",\"0,5\"\n\"0\",\"1\",\"3\"\n",
           ",src,dst,weight\n0,2,0,0.5\n1,0,1,3\n",
           ",0,1,2\n0,2,0,0.5\n1,0,1,3\n",
           "\ta\tb\tc\n0\t2\t0\t0.5\n1\t0\t1\t3\n",
           "src dst weight\n1 2 0 0.5\n2 0 1 3\n",
           "weight,label,TARGET,source\n0.5,\"a, b\",0,2\n3,,1,0\n",
           "# dst src weight\n0 2 0.5\n1 0 3\n",
           "# Taken from somewhere\n2 0 0.5\n0 1 3\n",
           "\"2 0 0.5\"\n\"0 1 3\"\n",
           "a,b,c\n2,0,0.5\na,b,c\n0,1,3\n",
           "2.0e+00 0.0e+00 5.0e-01\n0.0e+00 1.0e+00 3.0e+00\n",
       }) {
    CAPTURE(text);
    CHECK(entries("edges.csv", text) == "2,0=0.5 0,1=3");
    CHECK(entries("edges.csv.gz", gzipped(text)) == "2,0=0.5 0,1=3");
  }
}

TEST_CASE("ids are compacted in ascending order, however large they are") {
  CHECK(read("e.txt", "5 1\n1 3\n").original_ids == std::vector<std::uint64_t>{1, 3, 5});
  CHECK(read("e.txt", "2 1\n1 0\n").original_ids.empty());
  const GraphFile file = read("e.txt", "9007199254740993 7\n7 9007199254740992\n");
  CHECK(entries_text(file) == "2,0 0,1");
  CHECK(file.original_ids.back() == 9007199254740993);
}

TEST_CASE("an edge list that is damaged or ambiguous is refused with its line") {
  refused("e.txt", "", {"no edges"});
  refused("e.txt", "source,target\n", {"no edges"});
  refused("e.txt", "0 1\n2\n", {"e.txt:2", "1 columns"});
  refused("e.txt", "0 1\n2 x\n", {"e.txt:2", "target 'x'"});
  refused("e.txt", "0 x\n1 2\n", {"e.txt:1", "a row or a title"});
  refused("e.txt", "3\n1 2\n", {"e.txt:1", "a row or a title"});
  refused("e.txt", "0 1\n-2 1\n", {"e.txt:2", "source '-2'"});
  refused("e.txt", "ann bob\nbob cy\n", {"names in place of ids"});
  refused("e.txt", "a,b,w\n0,1,2\n1,2\n", {"e.txt:3", "weight is missing"});
  refused("e.txt", "0 1 nan\n1 2 1\n", {"e.txt:1", "not a finite"});
  refused("e.txt", "0\t1\t1,250\n", {"e.txt:1", "ambiguous"});
  refused("e.txt", "# Nodes: 3 Edges: 3\n0 1\n1 2\n", {"e.txt:1", "states 3 edges", "holds 2"});
  refused("e.txt", "0,4,2\n1,3,0\n2,0,1\n3,1,4\n4,2,2\n", {"e.txt:1", "may be an index"});
  refused("e.txt", "4 4\n0 1\n1 2\n2 3\n3 0\n", {"e.txt:1", "counts of vertices"});
  refused("e.txt", "0,1\n#N/A,2\n", {"e.txt:2", "source '#N/A'"});
  refused("e.txt", "src dst\n0 1 2\n0 2 2\n", {"e.txt:3", "one column too few"});
  refused("e.txt", "id,p,q\n7,1,2\n", {"e.txt:2", "Name them source and target"});
  refused("e.txt", "src,dst,src\n0,1,2\n", {"two columns are named src"});
  refused("e.txt", std::string("\377\3760\0 \0001\0", 8), {"UTF-8"});
  refused("e.gz", gzipped("0 1\n1 2\n").substr(0, 20), {"truncated"});
  check_error<InputError>([] { read_graph_file("no/such.txt"); }, {"no/such.txt", "No such file"});
}

TEST_CASE("Matrix Market's symmetric storage is expanded, and its diagonal is not doubled") {
  CHECK(entries("a.txt", mtx("coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n")) == "0,0 1,0 0,1");
  CHECK(entries("a.mtx", mtx("Coordinate REAL skew-symmetric\n% c\n\n2 2 1\n2 1 3\n")) == "1,0=3 0,1=-3");
  CHECK(entries("a.mtx", mtx("array integer general\n2 2\n1\n2\n3\n4\n")) == "0,0=1 1,0=2 0,1=3 1,1=4");
  CHECK(entries("a.mtx", mtx("array real symmetric\n2 2\n1\n2\n3\n")) == "0,0=1 1,0=2 0,1=2 1,1=3");
  CHECK(entries("a.mtx", mtx("array real skew-symmetric\n2 2\n5\n")) == "0,0=0 1,0=5 0,1=-5 1,1=0");
}

TEST_CASE("a Matrix Market file that contradicts its header is refused with its line") {
  refused("a.mtx", "2 2 1\n1 2\n", {"banner"});
  refused("a.mtx", mtx("coordinate complex general\n"), {"a.mtx:1", "'complex'"});
  refused("a.mtx", mtx("coordinate pattern general\n2 2 2\n1 2\n"), {"a.mtx:3", "1 of the 2"});
  refused("a.mtx", mtx("coordinate pattern general\n2 2 1\n1 2\n2 1\n"), {"a.mtx:4", "goes on"});
  refused("a.mtx", mtx("coordinate pattern general\n2 2 1\n0 1\n"), {"a.mtx:3", "row 0 is outside 1 to 2"});
  refused("a.mtx", mtx("coordinate real general\n2 2 1\n1 1\n"), {"a.mtx:3", "calls for 3"});
  refused("a.mtx", mtx("coordinate pattern symmetric\n2 2 2\n1 2\n2 1\n"), {"a.mtx:4", "one triangle"});
  refused("a.mtx", mtx("coordinate pattern symmetric\n2 3 0\n"), {"a.mtx:2", "square"});
  refused("a.mtx", mtx("coordinate real skew-symmetric\n2 2 1\n1 1 4\n"), {"a.mtx:3", "diagonal"});
}

TEST_CASE("in a METIS file a blank line is a vertex, and only edge weights are values") {
  CHECK(entries("a.graph", "% c\n3 1\n3\n\n% c\n1\n\n") == "0,2 2,0");
  CHECK(entries("a.graph", "2 1 111 2\n9 8 7 2 5\n9 8 7 1 5\n") == "0,1=5 1,0=5");
  refused("a.graph", "3 1\n2\n1\n", {"a.graph:3", "2 of the 3 vertices"});
  refused("a.graph", "3 1\n2\n\n1\n", {"a.graph:2", "2 (line 3) does not list 1"});
  refused("a.graph", "2 2\n2\n1\n", {"a.graph:1", "states 2 edges"});
  refused("a.graph", "2 1\n0\n1\n", {"a.graph:2", "neighbour 0"});
  refused("a.graph", "2 1 1\n2\n1 4\n", {"a.graph:2", "edge weight is missing"});
}

TEST_CASE("a format that is given overrides the file's name") {
  const ScratchFolder scratch;
  CHECK(entries_text(read_graph_file(scratch.write("a.graph", "0 1\n1 2\n"), "edges")) == "0,1 1,2");
  check_error<InputError>([&] { read_graph_file(scratch.path("a.graph"), "edge"); }, {"mean 'edges'"});
}

TEST_CASE("the graphs of an OGB folder become their disjoint union, with their isolated vertices") {
  const ScratchFolder scratch;
  check_error<InputError>([&] { read_graph_file(scratch.path(), "ogb"); }, {"no edge.csv"});
  scratch.write("raw/edge.csv.gz", gzipped("0,1\n1,0\n0,1\n"));
  scratch.write("raw/num-node-list.csv", "3\n2\n");
  scratch.write("raw/num-edge-list.csv.gz", gzipped("2\n1\n"));
  for (const char* name : {"", "raw", "raw/edge.csv.gz"}) {
    const GraphFile file = read_graph_file(scratch.path(name));
    CHECK(file.rows == 5);
    CHECK(entries_text(file) == "0,1 1,0 3,4");
  }
  scratch.write("raw/num-node-list.csv", "3\n1\n");
  check_error<InputError>([&] { read_graph_file(scratch.path()); }, {"edge.csv.gz:3", "1 vertices"});
}

TEST_CASE("SciPy's three layouts give the same matrix") {
  CHECK(entries("a.npz", scipy_bytes("csr", {0, 1, 3}, {1, 0, 2}, {5, 7, 9})) == "0,1=5 1,0=7 1,2=9");
  CHECK(entries("a.npz", scipy_bytes("coo", {0, 1, 1}, {1, 0, 2}, {5, 7, 9})) == "0,1=5 1,0=7 1,2=9");
  CHECK(entries("a.npz", scipy_bytes("csc", {0, 1, 2, 3}, {1, 0, 1}, {7, 5, 9})) == "1,0=7 0,1=5 1,2=9");
  refused("a.npz", scipy_bytes("csr", {0, 4, 3}, {1, 0, 2}, {5, 7, 9}), {"'indptr'", "does not rise"});
  refused("a.npz", scipy_bytes("coo", {2}, {0}, {5}), {"'row'", "not below 2"});
  refused("a.npz", scipy_bytes("dia", {}, {}, {}), {"'dia'", "tocsr"});
}

TEST_CASE("an edge_index reads the same in either shape and either order") {
  CHECK(entries("e.npy", npy_bytes<std::int64_t>("<i8", "(2, 3)", {0, 0, 2, 1, 2, 1})) == "0,1 0,2 2,1");
  CHECK(entries("e.npy", npy_bytes<std::int32_t>("<i4", "(3, 2)", {0, 1, 0, 2, 2, 1})) == "0,1 0,2 2,1");
  CHECK(entries("e.npy", npy_bytes<std::int64_t>("<i8", "(2, 3)", {0, 1, 0, 2, 2, 1}, true)) ==
        "0,1 0,2 2,1");
  refused("e.npy", npy_bytes<std::int32_t>("<i4", "(3,)", {0, 1, 2}), {"shape is (3)"});
  refused("e.npy", npy_bytes<std::int32_t>("<i4", "(2, 1)", {0, -1}), {"element 1 is -1"});
}

TEST_CASE("the facts of a list count its repeats, loops, one-way edges and degrees") {
  const GraphFacts facts = facts_of(read("e.txt", "0 1 2\n0 1 -3\n1 0 0\n0 2 1\n0 0 1\n"));
  CHECK(facts.sum == 1);
  CHECK(facts.abs_sum == 7);
  CHECK(facts.distinct_entries == 4);
  CHECK(facts.diagonal_entries == 1);
  CHECK(facts.explicit_zeros == 1);
  CHECK(facts.one_way_entries == 1);
  CHECK_FALSE(facts.symmetric);
  CHECK(facts.out_degree.most == 4);
  CHECK(facts.out_degree.median == 1);
  CHECK(facts.out_degree.zeros == 1);
  CHECK(facts.in_degree.most == 2);
}

}  // namespace
}  // namespace wsesim
