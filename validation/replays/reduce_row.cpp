// reduce_row: a sum along one row into its west end, with blocking operations on two colours.
//
// Each group of PEs chains into its westmost, the leader. The routers of the others then turn into
// pass-throughs, and the leaders chain to the root. `chain` is the case of one group. The figure is the
// root's finish.
#include "validation/replays/bench.hpp"

namespace wsesim::validation::reduce_row {
namespace {

constexpr Noise kInput{1};

// A PE's place in the schedule. Counting its group too makes the leaders' colours alternate.
struct Seat {
  int group = 0;
  int member = 0;
  bool ends_group = false;
  bool in_last_group = false;

  bool leads() const { return member == 0; }
  bool is_root() const { return leads() && group == 0; }
  Color outgoing() const { return color_number((group + member) % 2); }
  Color incoming() const { return color_number((group + member + 1) % 2); }
  // Whether it sends on the colour that the next leader will use.
  bool sends_on_through_color() const { return !in_last_group && member % 2 == 1; }
};

void route(PeBuilder pe, Seat seat) {
  const Route through{East, West};
  const auto switched = [&](Route first) {
    return Routing{.positions = {first, through}, .pop = PopMode::Always};
  };
  const bool receives_on_through_color =
      !seat.in_last_group && !seat.leads() && !seat.sends_on_through_color();

  if (seat.sends_on_through_color()) {
    pe.route(seat.outgoing(), switched({Ramp, West}));
  } else if (!seat.is_root()) {
    pe.route(seat.outgoing(), Ramp, West);
  }
  if (receives_on_through_color) {
    pe.route(seat.incoming(), seat.ends_group ? Routing{{through}} : switched({East, Ramp}));
  } else if (!seat.ends_group || (seat.leads() && !seat.in_last_group)) {
    pe.route(seat.incoming(), East, Ramp);
  }
}

Task reduce(Pe& pe, Seat seat, Array<float> local) {
  const Operand out = seat.is_root() ? Operand(local) : send(seat.outgoing());
  const Operand in = receive(seat.incoming());
  const bool waits_for_leaders = seat.leads() && !seat.in_last_group;
  if (waits_for_leaders && !seat.ends_group) co_await pe.add(local, local, in);
  if (waits_for_leaders || !seat.ends_group) {
    co_await pe.add(out, local, in);
  } else {
    co_await pe.move(out, local);
  }
  if (seat.sends_on_through_color()) {
    // Its own router, and that of the member which it has fed.
    const Control open{Command::Advance, seat.member > 1 ? Command::Advance : Command::Nothing};
    co_await pe.send_control(seat.outgoing(), open);
  }
}

class ReduceRow final : public Replay {
 public:
  explicit ReduceRow(const Row& row)
      : pes_(row.integer("pe_x", {1, kMaxMeshSide})),
        words_(row.integer("words", kArrayLength)),
        group_(row.choice("algorithm", {"chain", "two-phase"}) == "chain"
                   ? pes_
                   : row.integer("group", {1, kMaxMeshSide})) {}

  Prediction predict(const Machine& machine, const ReplayOptions& options) const override {
    Bench bench(machine, {pes_, 1}, options);
    Array<float> local;
    for (int x = 0; x < pes_; ++x) {
      const Seat seat{x / group_, x % group_, (x + 1) % group_ == 0 || x + 1 == pes_,
                      x / group_ == (pes_ - 1) / group_};
      PeBuilder pe = bench.program().at({x, 0});
      route(pe, seat);
      local = pe.allocate<float>("local", words_, kInput.contents());
      pe.start("reduce", [seat, local](Pe& self) { return reduce(self, seat, local); });
    }
    const Cycle finish = bench.run().at({0, 0}).finish;
    if (bench.has_values()) bench.expect({0, 0}, local, host_sum());
    return {static_cast<double>(count_of(finish)), bench.has_values()};
  }

 private:
  std::vector<double> host_sum() const {
    std::vector<double> sum(words_);
    for (int x = 0; x < pes_; ++x) {
      for (int i = 0; i < words_; ++i) sum[i] += kInput.at({x, 0}, i);
    }
    return sum;
  }

  int pes_;
  int words_;
  int group_;
};

}  // namespace

std::unique_ptr<Replay> make(const Row& row) { return std::make_unique<ReduceRow>(row); }

}  // namespace wsesim::validation::reduce_row
