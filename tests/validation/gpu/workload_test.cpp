#include <sstream>

#include "gpu_runs.hpp"
#include "sim/core/error.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "validation/gpu/workload/workload_file.hpp"

namespace wsesim::testing {
namespace {

gpu::Workload read_back(const std::string& text) {
  std::istringstream in(text);
  return gpu::read_workload(in);
}

std::string stencil_hash(const std::string& keys) { return exported("type: stencil, " + keys).hash; }

TEST_CASE("a generated graph travels as its recipe, and comes back the same") {
  const gpu::Export file = exported(
      "type: gnn, features: 12, aggregate: gcn, dtype: f16, graph: {transpose: true, self_loops: add, "
      "generate: {model: rmat, vertices: 500, entries: 4000, a: 0.5123456789, seed: 7}}");
  CHECK(file.text.size() < 300);
  const gpu::Workload back = read_back(file.text);
  CHECK(back.aggregation.features == 12);
  CHECK(back.aggregation.aggregate == "gcn");
  CHECK(back.aggregation.dtype == "f16");
  CHECK(gpu::hash_of(gpu::profile_of(back.graph), back.aggregation) == file.hash);
}

TEST_CASE("a graph from a file travels whole, with its weights") {
  const ScratchFolder folder;
  const std::string path = folder.write(
      "g.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 2 0.1\n1 3 -2\n3 1 7e-9\n");
  const Graph graph =
      read_back(exported("type: gnn, graph: {weighted: true, file: " + path + "}").text).graph;
  CHECK(graph.row_start == std::vector<std::uint64_t>{0, 2, 2, 3});
  CHECK(graph.weights == std::vector<float>{0.1F, -2, 7e-9F});
}

TEST_CASE("a workload file that was changed or cut short is refused") {
  for (const std::string& kernel : {kAggregation, kStencil}) {
    std::string text = exported(kernel).text;
    check_error<std::runtime_error>([&] { read_back(text.substr(0, text.size() / 2)); }, {"cut short"});
    text[text.find('\n') + 1] = '5';
    check_error<std::runtime_error>([&] { read_back(text); }, {"has been changed"});
  }
  check_error<std::runtime_error>([] { read_back("kernel: {}"); }, {"gpu-export"});
}

TEST_CASE("an aggregation's hash follows the work and not the mapping") {
  const std::string hash = exported(kAggregation).hash;
  CHECK(exported(kAggregation + ", mapping: shards, edge_loop: tuned").hash == hash);
  CHECK(exported(kAggregation + ", aggregate: sum").hash != hash);
  CHECK(exported(kAggregation + ", dtype: f16").hash != hash);
  for (const char* change :
       {"kernel.features=9", "kernel.graph.symmetrize=false", "kernel.graph.generate.seed=2"}) {
    Setting config = gpu_config(kAggregation);
    apply_override(config, change);
    CHECK(exported(config).hash != hash);
  }
}

TEST_CASE(
    "a stencil's hash follows its grid and expressions, and not its steps, constants or order of keys") {
  const std::string hash = stencil_hash("grid: [8, 8, 8], update: {u: '2*u[1,0,0] - v', v: u}");
  CHECK(stencil_hash("grid: [8, 8, 8], steps: 9, chunks: 2, update: {v: u, u: '3*u[1,0,0] - v'}") == hash);
  CHECK(stencil_hash("grid: [8, 8, 9], update: {u: '2*u[1,0,0] - v', v: u}") != hash);
  CHECK(stencil_hash("grid: [8, 8, 8], update: {u: '2*u[0,1,0] - v', v: u}") != hash);
  CHECK(stencil_hash("grid: [8, 8, 8], boundary: zero, update: {u: '2*u[1,0,0] - v', v: u}") != hash);
}

TEST_CASE("a rotated field costs no traffic, and a 2D grid is contiguous along y") {
  const auto work =
      read_back(exported("type: stencil, grid: [10, 20], update: {u: 'u[1,0] + u - v', v: u}").text).stencil;
  REQUIRE(work);
  CHECK(work->grid == gpu::Cell{10, 1, 20});
  CHECK(gpu::demand_of(*work).bytes == 200 * 3 * 4);  // Reads u and v, writes u.
  CHECK(gpu::demand_of(*work).reads == 200 * 3);
}

TEST_CASE("a skewed graph has fewer popular sources") {
  const auto popular = [](std::vector<VertexId> sources) {
    return gpu::profile_of({.vertices = 4, .row_start = {0, 1, 2, 3, 4}, .sources = std::move(sources)})
        .popular_sources;
  };
  CHECK(popular({VertexId{0}, VertexId{1}, VertexId{2}, VertexId{3}}) == 4);
  CHECK(popular({VertexId{2}, VertexId{2}, VertexId{2}, VertexId{2}}) == 1);
}

TEST_CASE("a stencil that the CUDA program would do differently is not exported") {
  check_error<InputError>([] { exported(kStencil + ", boundary: periodic"); }, {"fixed or zero"});
  check_error<InputError>([] { exported(kStencil + ", dtype: f16"); }, {"only f32"});
}

}  // namespace
}  // namespace wsesim::testing
