// A layer's aggregation. In each band, an entry lies in the row of its source and the column of its
// destination's owner. For a range of the column's destinations, a PE clears their sums and works through
// its entries, and the column adds the sums up for the owners. A tree lies within one row, so its sums need
// no adding up.
#include "kernels/gnn/mappings/bands/stage.hpp"
#include "sim/core/error.hpp"

namespace wsesim::layers {
namespace {

// A PE's entries. The PEs at one row and seat have the same table in every band.
struct Table {
  EdgeList edges;
  std::vector<std::uint32_t> range_starts{0};
  Items owned;  // Which of the destinations that it makes sums for are its own.
  int destinations = 0;
};

class LayerAggregation final : public Stage {
 public:
  LayerAggregation(const Setup& setup, const Step& step)
      : Stage(setup, step),
        range_size_(setup.plan.sum_range(step)),
        is_local_(setup.rows.batch().is_forest),
        seats_{in().width, setup.used.height},
        tables_(seats_.size()) {
    if (setup.plan.input(step).items > EdgeList::kMaxIndex + 1) {
      throw FitError(
          "a mesh row has more than 65,536 vectors, the most that an entry can name. More rows would fit");
    }
    for (int seat = 0; seat < seats_.width; ++seat) fill_tables(seat);
    if (std::int64_t{tables_.front().destinations} * in().slice > std::numeric_limits<int>::max())
      throw FitError(
          "a mesh column has more than 2^31 sums, the most that its filters count. More columns would fit");
  }

  void load(PeBuilder& pe) override {
    const Table& table = table_at(pe.at());
    const std::int64_t entries = entries_at(pe.at());
    edges_.indices.id = pe.allocate<std::uint16_t>("entries", 2 * entries, indices_).id;
    edges_.coefficients.id = pe.allocate<float>("coefficients", entries, coefficients_).id;
    range_starts_ = pe.allocate<std::uint32_t>("entries", std::ssize(table.range_starts), starts_);
    if (is_local_) return;
    routings_.emplace_back();
    if (!takes_part(pe.at())) return;
    const Items taken = taken_at(pe.at());
    const int slice = in().slice;
    routings_.back() = setup_.along_columns.prepare(
        pe, {table.destinations * slice, taken.first * slice, taken.count() * slice});
  }

  Task run(Pe& pe) const override {
    if (!takes_part(pe.at())) co_return;
    const int destinations = table_at(pe.at()).destinations;
    const ItemArray sums{setup_.scratch, in().slice};
    const ItemArray results = setup_.items(step_.output);
    Pending arrival;
    for (int index = 0; index * range_size_ < destinations; ++index) {
      const Items range = Items{index * range_size_, (index + 1) * range_size_}.within({0, destinations});
      const Items entries{static_cast<int>(pe.load(range_starts_, index)),
                          static_cast<int>(pe.load(range_starts_, index + 1))};
      co_await pe.move(sums[{0, range.count()}], 0.0F);
      co_await run_edges(pe, {setup_.plan.edge_loop, Opcode::MultiplyAdd}, edges_, entries, sums,
                         setup_.items(step_.input));
      if (is_local_) {
        co_await pe.move(results[range], sums[{0, range.count()}]);
      } else {
        if (index == 0) {
          co_await setup_.along_columns.open(pe, routings_[setup_.used.index(pe.at())],
                                             results[{0, taken_at(pe.at()).count()}], arrival);
        }
        co_await setup_.along_columns.add(pe, sums[{0, range.count()}]);
      }
      pe.work({.loops = 1});
    }
    co_await pe.join(arrival);
    for (const Buffer dead :
         std::initializer_list<Buffer>{setup_.scratch, edges_.indices, edges_.coefficients})
      pe.release(dead);
  }

  // All trees have one shape, so only their coefficients change. Sending those stands for sending the mask of
  // the padding.
  std::optional<HostCopy> tables() const override {
    const Mesh mesh = setup_.machine.mesh;
    HostCopy copy{mesh, std::vector<Words>(mesh.size())};
    for (int y = 0; y < mesh.height; ++y) {
      Words part;
      for (int seat = 0; seat < seats_.width; ++seat) {
        const Table& table = table_at({seat, y});
        part = {part.end(), table.edges.size()};
        if (!is_local_) {
          part.count += link_words(setup_.machine, Type::U16, std::ssize(table.edges.indices)) +
                        std::ssize(table.range_starts);
        }
        for (int x = seat; x < in().columns(); x += seats_.width) copy.parts[mesh.index({x, y})] = part;
      }
    }
    return copy;
  }

  std::int64_t entries_at(Coord pe) const override {
    return pe.x < in().columns() ? table_at(pe).edges.size() : 0;
  }
  std::int64_t stream_wavelets() const override {
    return is_local_ ? 0
                     : std::int64_t{tables_.front().destinations} * in().slice *
                           bytes_of(setup_.plan.sum_type()) / 4;
  }
  void skip_lines(const Stage* /*next_aggregation*/) override { skips_bands_ = true; }

 private:
  const Table& table_at(Coord at) const { return tables_[seats_.index({in().seat_at(at.x), at.y})]; }
  // Only two bands need to run. All do the same work, and the last gets its inputs last. The first has the
  // PEs that keep time for trees.
  bool takes_part(Coord at) const {
    const int band = in().band_at(at.x);
    const bool is_skipped = skips_bands_ && band > 0 && band + 1 < in().count();
    return band < in().count() && !is_skipped && table_at(at).destinations > 0;
  }
  // The far end takes the last sum even if it owns none.
  Items taken_at(Coord at) const {
    const Table& table = table_at(at);
    if (table.owned.empty() && setup_.along_columns.is_far_end(at))
      return {table.destinations - 1, table.destinations};
    return table.owned;
  }

  // Numbers a column's destinations in the order of their rows, and lists their entries by ascending number.
  void fill_tables(int seat) {
    const auto table = [&](int row) -> Table& { return tables_[seats_.index({seat, row})]; };
    int next = 0;
    for (int row = 0; row < seats_.height; ++row) {
      const std::span<const std::uint32_t> nodes = setup_.rows.nodes(row, output_hops());
      if (is_local_) next = 0;
      table(row).owned.first = next;
      for (int slot = seat; slot < std::ssize(nodes); slot += seats_.width)
        add_entries(seat, nodes[slot], next++);
      table(row).owned.end = next;
    }
    for (int row = 0; row < seats_.height; ++row) {
      table(row).destinations = is_local_ ? table(row).owned.end : next;
      table(row).range_starts.resize(divide_up(table(row).destinations, range_size_) + 1,
                                     table(row).edges.size());
    }
  }

  void add_entries(int seat, std::uint32_t node, int destination) {
    const Rows& rows = setup_.rows;
    const auto add = [&](int row, int source, double coefficient) {
      Table& table = tables_[seats_.index({seat, row})];
      table.range_starts.resize(destination / range_size_ + 1, table.edges.size());
      table.edges.indices.insert(
          table.edges.indices.end(),
          {static_cast<std::uint16_t>(destination % range_size_), static_cast<std::uint16_t>(source)});
      table.edges.coefficients.push_back(static_cast<float>(coefficient));
    };
    for (const Term term : setup_.plan.model->terms(step_.layer, rows.batch(), node))
      add(rows.row_of(term.source), rows.slot_of(term.source), term.coefficient);
    const int row = rows.row_of(node);
    if (step_.adds_self) add(row, rows.count(row, output_hops() + 1) + rows.slot_of(node), 1);
  }

  template <class T>
  Contents copy_of(const std::vector<T>& (*part)(const Table&)) const {
    return Contents::generated<T>([this, part](Coord at, std::span<T> to) {
      std::copy_n(part(table_at(at)).begin(), to.size(), to.begin());
    });
  }

  int range_size_;
  bool is_local_;
  bool skips_bands_ = false;
  Mesh seats_;
  std::vector<Table> tables_;
  Contents indices_ = copy_of<std::uint16_t>([](const Table& table) -> auto& { return table.edges.indices; });
  Contents coefficients_ =
      copy_of<float>([](const Table& table) -> auto& { return table.edges.coefficients; });
  Contents starts_ = copy_of<std::uint32_t>([](const Table& table) -> auto& { return table.range_starts; });
  // The tables' lengths differ from PE to PE. These handles say only that there are coefficients.
  EdgeTable edges_{{{.type = Type::U16, .size = 2}}, {{.type = Type::F32, .size = 1}}};
  Array<std::uint32_t> range_starts_;
  std::vector<Reroute> routings_;  // By PE.
};

}  // namespace

std::unique_ptr<Stage> make_aggregation(const Setup& setup, const Step& step) {
  return std::make_unique<LayerAggregation>(setup, step);
}

}  // namespace wsesim::layers
