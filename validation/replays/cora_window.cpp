// cora_window: one window of a GNN aggregation, with a shard of the sources in each mesh row.
//
// A token runs up each column and back down. As it passes downward a PE starts its timer, clears its partial
// sums, adds one FMA an edge to them, and joins a southward sum. The edge loop is the gnn kernel's plain one.
// The figure is the longest interval of any PE.
#include "kernels/collectives/chain.hpp"
#include "kernels/gnn/ops/edge_loop.hpp"
#include "validation/replays/bench.hpp"

namespace wsesim::validation::cora_window {
namespace {

constexpr Noise kFeatures{1};
constexpr int kSources = 16;  // Of a shard. The table does not give them, and only their banks matter.

struct Column {
  Chain token_up;
  Chain token_down;
  Chain sum;
};

struct Shard {
  ItemArray x;
  ItemArray partial;
  EdgeTable edges;
};

Task pass_token(Pe& pe, const Chain& chain, int position) {
  if (position > 0) co_await pe.receive_word(chain.incoming(position));
  if (position + 1 < chain.line.length) co_await pe.send_word(chain.outgoing(position), 0);
}

Task aggregate(Pe& pe, Column column, Shard shard, const Bench& bench) {
  const int y = pe.at().y;
  co_await pass_token(pe, column.token_up, pe.mesh().height - 1 - y);
  co_await pass_token(pe, column.token_down, y);
  const Cycle start = co_await pe.read_timer();
  co_await pe.move(shard.partial.buffer, 0.0F);
  const EdgeOperation fma{EdgeLoop::Plain, Opcode::MultiplyAdd};
  const Items all{0, shard.edges.indices.size / 2};
  co_await run_edges(pe, fma, shard.edges, all, shard.partial, shard.x);
  co_await column.sum.reduce(pe, y, shard.partial.buffer);
  co_await bench.stop_timer(pe, start);
}

class CoraWindow final : public Replay {
 public:
  explicit CoraWindow(const Row& row)
      : mesh_(mesh_of(row)),
        words_(row.integer("words", kArrayLength)),
        features_(row.integer("features_per_pe", {1, words_})) {
    for (const int count : row.integers("edges_by_row", {0, kArrayLength.most})) draw_edges(count);
    if (std::ssize(edges_by_row_) != mesh_.height) {
      row.refuse("edges_by_row",
                 fmt::format("it lists {} counts, but pe_y is {}", edges_by_row_.size(), mesh_.height));
    }
  }

  Prediction predict(const Machine& machine, const ReplayOptions& options) const override {
    Bench bench(machine, mesh_, options);
    Array<float> partial;
    for (int x = 0; x < mesh_.width; ++x) {
      const Line line = Line::column(mesh_, x);
      const Column column{{line.reversed(), {Color{0}, Color{1}}},
                          {line, {Color{2}, Color{3}}},
                          {line, {Color{4}, Color{5}}}};
      for (const Chain& chain : {column.token_up, column.token_down, column.sum})
        chain.route(bench.program());
      for (int y = 0; y < mesh_.height; ++y) partial = load(bench, {x, y}, column);
    }
    bench.run();
    for (int x = 0; bench.has_values() && x < mesh_.width; ++x)
      bench.expect({x, mesh_.height - 1}, partial, host_sum(x));
    return {bench.longest_interval(), bench.has_values()};
  }

 private:
  // The table counts the edges. Their ends are drawn.
  void draw_edges(int count) {
    Random random(1, edges_by_row_.size());
    std::vector<std::uint16_t>& ends = edges_by_row_.emplace_back().indices;
    for (int edge = 0; edge < count; ++edge) {
      for (const int vertices : {words_ / features_, kSources})
        ends.push_back(static_cast<std::uint16_t>(random.below(vertices)));
    }
  }

  Array<float> load(Bench& bench, Coord at, const Column& column) const {
    PeBuilder pe = bench.program().at(at);
    const Array<float> x = pe.allocate<float>("x", std::int64_t{kSources} * features_, kFeatures.contents());
    const Array<float> partial = pe.allocate<float>("partial", words_);
    const Shard shard{{x, features_}, {partial, features_}, EdgeTable::allocate(pe, edges_by_row_[at.y])};
    pe.start("aggregate",
             [column, shard, &bench](Pe& self) { return aggregate(self, column, shard, bench); });
    return partial;
  }

  std::vector<double> host_sum(int x) const {
    std::vector<double> sum(words_);
    for (int y = 0; y < mesh_.height; ++y) {
      const std::vector<std::uint16_t>& ends = edges_by_row_[y].indices;
      for (std::size_t i = 0; i < ends.size(); i += 2) {
        for (int f = 0; f < features_; ++f)
          sum[ends[i] * features_ + f] += kFeatures.at({x, y}, ends[i + 1] * features_ + f);
      }
    }
    return sum;
  }

  Mesh mesh_;
  int words_;
  int features_;
  std::vector<EdgeList> edges_by_row_;
};

}  // namespace

std::unique_ptr<Replay> make(const Row& row) { return std::make_unique<CoraWindow>(row); }

}  // namespace wsesim::validation::cora_window
