// A layer's dense transform. Every row of the mesh has all the weights: a PE has those that meet its slice of
// the inputs. A round handles one node for each seat of a band. A PE multiplies its slice of its own node
// into a partial output of full width, and the row adds these up and deals the sums to the bands of the
// output.
//
// A reshuffle is the same with no weights: a PE's partial output is its slice, among zeros.
#include <cmath>

#include "kernels/layers/stage.hpp"

namespace wsesim::layers {
namespace {

// For each input, load it as the factor and start a multiply-add. The descriptors stay in their registers,
// and that of the weights moves on by itself. The loop is unrolled.
constexpr Work kNextFactor{.loads = 1};
constexpr int kUnroll = 8;
// For each round, move on the pointer to the inputs, and test whether the PE has a node in it.
constexpr Work kNextRound{.integers = 2, .branches = 1, .loops = 1};

// How a long pass is cut short. Every row leaves out as many rounds, if it has them.
struct Shortening {
  int dropped_rounds = 0;
  int kept_rounds = 0;  // Full ones, in the fullest row. It times the second half of them.
  int fullest_row = 0;
};

class Transform final : public Stage {
 public:
  Transform(const Setup& setup, const Step& step) : Stage(setup, step) {
    constexpr int kLeastWavelets = 8192;
    const int wavelets = in().width * out().padded_features() * bytes_of(setup.plan.sum_type()) / 4;
    const int kept = 2 * divide_up(kLeastWavelets, 2 * wavelets);
    for (const Pass& pass : step.passes) {
      const int rounds = setup.rows.most(pass.hops) / in().width;
      const bool is_long =
          1.0 * rounds * wavelets * static_cast<double>(setup.used.size()) > setup.longest_stream;
      shortenings_.push_back(
          {is_long && rounds >= 2 * kept ? rounds - kept : 0, kept, setup.rows.fullest_row(pass.hops)});
    }
  }

  void load(PeBuilder& pe) override {
    if (step_.kind == Step::Kind::Transform) {
      pe.align_to_banks();
      weights_ = pe.allocate("weights", setup_.plan.dtype(),
                             std::int64_t{layer().matrices()} * in().slice * stride_, contents_);
    }
    if (is_shortened()) stamps_ = TimeStamps::allocate(pe, 2 * static_cast<int>(shortenings_.size()));
    const int band = std::min(out().band_at(pe.at().x), out().count() - 1);
    routings_.push_back(setup_.along_rows.prepare(
        pe, {out().padded_features(), band * out().slice, takes_outputs(pe.at()) ? out().slice : 0}));
  }

  Task run(Pe& pe) const override {
    const auto [x, y] = pe.at();
    const int seat = x < in().columns() ? in().seat_at(x) : in().width;  // Beyond the bands, none.
    const Operand partial = setup_.scratch.slice(0, out().padded_features());
    Pending arrival;
    bool is_open = false;
    for (int pass = 0; pass < std::ssize(step_.passes); ++pass) {
      for (int first = 0, nodes = nodes_in(pass, y); first < nodes; first += in().width) {
        const int in_round = std::min(in().width, nodes - first);
        pe.work(kNextRound);
        if (seat < in_round) co_await make_partial(pe, step_.passes[pass], first + seat, partial);
        if (!std::exchange(is_open, true)) co_await open(pe, arrival);

        const int before = std::min(seat, in_round);
        const int after = in_round - before - 1;
        if (before > 0) co_await setup_.along_rows.pass_on(pe, before * out().padded_features());
        if (seat < in_round) co_await setup_.along_rows.add(pe, partial);
        if (after > 0) co_await setup_.along_rows.pass_on(pe, after * out().padded_features());
        if (const std::optional<int> stamp = stamp_after(pe.at(), pass, first / in().width + 1))
          co_await stamps_.stamp(pe, *stamp);
      }
    }
    co_await pe.join(arrival);
    pe.release(setup_.scratch);
    if (step_.kind == Step::Kind::Transform) pe.release(weights_);
  }

  std::optional<HostCopy> weights() const override {
    if (step_.kind != Step::Kind::Transform) return std::nullopt;
    return copy_by_band(setup_, in(), [&](int features, int /*row*/) {
      return std::int64_t{layer().matrices()} * features * layer().out;
    });
  }

  std::int64_t extrapolated_cycles(const Result& result) const override {
    double cycles = 0;
    for (int pass = 0; pass < std::ssize(shortenings_); ++pass) {
      const auto [dropped, kept, row] = shortenings_[pass];
      if (dropped == 0) continue;
      const std::int64_t second_half =
          stamps_.read(result, {0, row}, 2 * pass + 1) - stamps_.read(result, {0, row}, 2 * pass);
      cycles += 2.0 * static_cast<double>(second_half) / kept * dropped;
    }
    return std::llround(cycles);
  }

 private:
  bool is_shortened() const {
    return std::ranges::any_of(shortenings_, [](const Shortening& each) { return each.dropped_rounds > 0; });
  }
  int nodes_in(int pass, int row) const {
    return std::max(
        0, setup_.rows.count(row, step_.passes[pass].hops) - shortenings_[pass].dropped_rounds * in().width);
  }
  std::optional<int> stamp_after(Coord at, int pass, int rounds) const {
    const auto [dropped, kept, row] = shortenings_[pass];
    if (dropped == 0 || at != Coord{0, row} || (rounds != kept / 2 && rounds != kept)) return std::nullopt;
    return 2 * pass + (rounds == kept ? 1 : 0);
  }
  // The far end takes the last band's outputs even if it lies beyond the bands.
  bool takes_outputs(Coord at) const { return at.x < out().columns() || setup_.along_rows.is_far_end(at); }

  Task open(Pe& pe, Pending& arrival) const {
    int items = 0;
    for (int pass = 0; pass < std::ssize(step_.passes) && takes_outputs(pe.at()); ++pass)
      items += nodes_in(pass, pe.at().y);
    return setup_.along_rows.open(pe, routings_[setup_.used.index(pe.at())],
                                  setup_.items(step_.output)[{0, items}], arrival);
  }

  Task make_partial(Pe& pe, const Pass& pass, int slot, Operand partial) const {
    const Items features = in().features_at(pe.at().x);
    const auto first_input = [&](int tensor) {
      return setup_.plan.tensors[tensor].item_of(slot) * in().slice;
    };
    if (step_.kind == Step::Kind::Reshuffle) {
      co_await pe.move(partial, 0.0F);
      co_await pe.move(setup_.scratch.slice(features.first, features.count()),
                       setup_.tensors[step_.input].slice(first_input(step_.input), features.count()));
      co_return;
    }
    Operand so_far = 0.0F;
    for (const auto [tensor, matrix] : pass.products) {
      pe.work(kNextFactor, features.count());
      pe.work({.loops = 1}, divide_up(features.count(), kUnroll));
      for (int input = 0; input < features.count(); ++input) {
        const float factor = load_float(pe, setup_.tensors[tensor], first_input(tensor) + input);
        const Operand row = weights_.slice((matrix * in().slice + input) * stride_, out().padded_features());
        const bool has_new_operands = input == 0 || (input == 1 && tensor == pass.products.front().tensor);
        co_await pe.fma(partial, so_far, row, factor,
                        has_new_operands ? Descriptors::Load : Descriptors::Kept);
        so_far = partial;
      }
    }
  }

  static float load_float(Pe& pe, Buffer buffer, int index) {
    if (buffer.type == Type::F32) return pe.load(Array<float>{buffer}, index);
    return static_cast<float>(pe.load(Array<Half>{buffer}, index));
  }

  void fill_weights(Coord at, std::span<float> values) const {
    const Items features = in().features_at(at.x);
    for (int matrix = 0; matrix < layer().matrices(); ++matrix) {
      for (int input = 0; input < features.count(); ++input) {
        const std::span<float> row =
            values.subspan(static_cast<std::size_t>(matrix * in().slice + input) * stride_);
        for (int output = 0; output < layer().out; ++output)
          row[output] =
              layer().weights[matrix][static_cast<std::size_t>(output) * layer().in + features.first + input];
      }
    }
  }

  int stride_ = setup_.plan.weight_stride(step_);
  Contents contents_ = float_contents(
      setup_.plan.dtype(), [this](Coord at, std::span<float> values) { fill_weights(at, values); });
  std::vector<Shortening> shortenings_;  // By pass.
  Buffer weights_;
  TimeStamps stamps_;
  std::vector<Reroute> routings_;  // By PE.
};

}  // namespace

std::unique_ptr<Stage> make_transform(const Setup& setup, const Step& step) {
  return std::make_unique<Transform>(setup, step);
}

}  // namespace wsesim::layers
