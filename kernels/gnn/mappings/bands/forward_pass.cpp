#include "kernels/gnn/mappings/bands/forward_pass.hpp"

#include <numeric>

#include "sim/resources.hpp"

namespace wsesim::layers {
namespace {

std::unique_ptr<Stage> make_stage(const Setup& setup, const Step& step) {
  if (step.kind == Step::Kind::Aggregate) return make_aggregation(setup, step);
  return step.kind == Step::Kind::Activate ? make_activation(setup, step) : make_transform(setup, step);
}

}  // namespace

ForwardPass::ForwardPass(const Plan& plan, const Rows& rows, const Machine& machine, double longest_stream)
    : setup_{plan,
             rows,
             machine,
             {plan.columns(), rows.height()},
             {East, plan.columns(), Color{0}, plan.sum_type()},
             {South, rows.height(), color_number(LineSum::kColors), plan.sum_type()},
             std::vector<Buffer>(plan.tensors.size())} {
  std::int64_t wavelets = 0;
  for (const Step& step : plan.steps)
    wavelets += stages_.emplace_back(make_stage(setup_, step))->stream_wavelets();
  skips_lines_ = static_cast<double>(wavelets) * static_cast<double>(setup_.used.size()) > longest_stream;
  const Stage* next_aggregation = nullptr;
  for (auto step = std::ssize(stages_) - 1; step >= 0 && skips_lines_; --step) {
    stages_[step]->skip_lines(next_aggregation);
    if (plan.steps[step].kind == Step::Kind::Aggregate) next_aggregation = stages_[step].get();
  }
}

Program ForwardPass::build() {
  Program program(setup_.machine);
  const Mesh used = setup_.used;
  for (const Step& step : setup_.plan.steps)
    phases_.push_back(program.phase(fmt::format("layer {} {}", step.layer + 1, step.name())));
  for (int y = 0; y < used.height; ++y) setup_.along_rows.route(program, {0, y});
  if (!setup_.rows.batch().is_forest) {
    for (int x = 0; x < used.width; ++x) setup_.along_columns.route(program, {x, 0});
  }
  const Contents x =
      float_contents(setup_.plan.dtype(), [this](Coord at, std::span<float> values) { fill_x(at, values); });
  for (std::size_t index = 0; index < used.size(); ++index) {
    load(program.at(used.coord(index)), x);
    for (const LineSum* line : {&setup_.along_rows, &setup_.along_columns})
      require_microthreads(program, used.coord(index), bit_of(line->back_color()), 0);
  }
  return program;
}

// Partial sums start in another bank than any weights, and than the vectors of an even slice of f32.
void ForwardPass::load(PeBuilder pe, const Contents& x) {
  const Plan& plan = setup_.plan;
  pe.align_to_banks(4);
  setup_.scratch = pe.allocate("partial sums", plan.sum_type(), plan.scratch);
  for (std::size_t index = 0; index < plan.tensors.size(); ++index) {
    const Tensor& tensor = plan.tensors[index];
    const std::int64_t items = tensor.items + (index == 0 ? plan.other_vertices : 0);
    pe.align_to_banks();
    setup_.tensors[index] = pe.allocate(index == 0 ? "x" : "activations", plan.dtype(),
                                        items * tensor.bands.slice, index == 0 ? x : Contents{});
  }
  for (const std::unique_ptr<Stage>& stage : stages_) stage->load(pe);
  if (keeps_time(pe.at()))
    step_ends_ = {pe.allocate_on_host("step ends", Type::U32, 2 * std::ssize(stages_))};
  pe.start("forward", [this](Pe& self) { return run(self); });
}

void ForwardPass::fill_x(Coord at, std::span<float> values) const {
  const Model& model = *setup_.plan.model;
  const Bands& bands = setup_.plan.tensors[0].bands;
  const Items features = bands.features_at(at.x);
  for (const std::uint32_t node : setup_.rows.nodes(at.y, model.depth())) {
    model.read_x(setup_.rows.batch(), node, features.first, values.first(features.count()));
    values = values.subspan(bands.slice);
  }
}

// A sum along a line ends at its far end, and the west edge owns the most nodes.
bool ForwardPass::keeps_time(Coord at) const {
  return at.x == 0 || setup_.along_rows.is_far_end(at) || setup_.along_columns.is_far_end(at);
}

Task ForwardPass::run(Pe& pe) const {
  for (int step = 0; step < std::ssize(stages_); ++step) {
    co_await pe.enter(phases_[step]);
    co_await stages_[step]->run(pe);
    if (!keeps_time(pe.at())) continue;
    const std::int64_t now = count_of(co_await pe.read_timer());
    pe.store(step_ends_, 2 * step, static_cast<std::uint32_t>(now));
    pe.store(step_ends_, 2 * step + 1, static_cast<std::uint32_t>(now >> 32));
  }
}

std::int64_t ForwardPass::entries_at(Coord pe) const {
  std::int64_t entries = 0;
  for (const std::unique_ptr<Stage>& stage : stages_) entries += stage->entries_at(pe);
  return entries;
}

std::vector<HostCopy> ForwardPass::inputs() const {
  const int hops = setup_.plan.model->depth();
  std::vector<HostCopy> copies{copy_by_band(setup_, setup_.plan.tensors[0].bands, [&](int features, int row) {
    return std::int64_t{features} * setup_.rows.count(row, hops);
  })};
  for (const std::unique_ptr<Stage>& stage : stages_) {
    if (std::optional<HostCopy> copy = stage->tables()) copies.push_back(std::move(*copy));
  }
  return copies;
}

std::vector<HostCopy> ForwardPass::weights() const {
  std::vector<HostCopy> copies;
  for (const std::unique_ptr<Stage>& stage : stages_) {
    if (std::optional<HostCopy> copy = stage->weights())
      copies.emplace_back(std::move(*copy)).rows_share_a_stream = true;
  }
  return copies;
}

HostCopy ForwardPass::outputs() const {
  const Bands& bands = setup_.plan.tensors.back().bands;
  return HostCopy::of_words(setup_.machine.mesh, [&](Coord at) {
    const std::int64_t nodes = bands.owned(setup_.rows.count(at.y, 0), bands.seat_at(at.x));
    return link_words(setup_.machine, setup_.plan.dtype(), nodes * bands.features_at(at.x).count());
  });
}

std::vector<std::int64_t> ForwardPass::step_cycles(const Result& result) const {
  std::vector<std::int64_t> ends(stages_.size());
  ends.back() = result.cycles;
  for (std::size_t index = 0; index < setup_.used.size(); ++index) {
    const Coord at = setup_.used.coord(index);
    if (!keeps_time(at)) continue;
    const std::span<const std::uint32_t> halves = result.values(at, step_ends_);
    for (std::size_t step = 0; step < ends.size(); ++step)
      ends[step] = std::max(ends[step], std::int64_t{halves[2 * step + 1]} << 32 | halves[2 * step]);
  }
  std::adjacent_difference(ends.begin(), ends.end(), ends.begin());
  return ends;
}

std::vector<float> ForwardPass::read(const Result& result, int layer) const {
  const Plan& plan = setup_.plan;
  const Step& last = *std::ranges::find_if(
      plan.steps, [&](const Step& step) { return step.layer == layer && step.kind == Step::Kind::Activate; });
  const Tensor& tensor = plan.output(last);
  const Bands& bands = tensor.bands;
  const int hops = plan.model->output_hops(layer);
  std::vector<float> outputs(std::size_t{setup_.rows.batch().within[hops]} * bands.features);
  for (int y = 0; y < setup_.used.height; ++y) {
    const std::span<const std::uint32_t> nodes = setup_.rows.nodes(y, hops);
    for (int x = 0; x < bands.columns(); ++x) {
      const std::vector<float> stored = result.floats({x, y}, setup_.tensors[last.output]);
      const Items features = bands.features_at(x);
      for (int slot = bands.seat_at(x); slot < std::ssize(nodes); slot += bands.width) {
        std::copy_n(&stored[static_cast<std::size_t>(tensor.item_of(slot)) * bands.slice], features.count(),
                    &outputs[std::size_t{nodes[slot]} * bands.features + features.first]);
      }
    }
  }
  return outputs;
}

}  // namespace wsesim::layers
