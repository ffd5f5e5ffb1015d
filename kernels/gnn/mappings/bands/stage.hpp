// A step of a plan, as the PEs run it on one window of a batch.
#pragma once

#include <memory>

#include "kernels/gnn/mappings/bands/line_sum.hpp"
#include "kernels/gnn/mappings/bands/plan.hpp"
#include "kernels/gnn/mappings/bands/rows.hpp"
#include "kernels/host_link/host_copy.hpp"

namespace wsesim::layers {

// What the stages of one program share. Every PE has the same arrays in the same order, so one handle serves
// all.
struct Setup {
  const Plan& plan;
  const Rows& rows;
  const Machine& machine;
  Mesh used;
  LineSum along_rows;
  LineSum along_columns;
  std::vector<Buffer> tensors;
  Buffer scratch;

  ItemArray items(int tensor) const { return {tensors[tensor], plan.tensors[tensor].bands.slice}; }
};

class Stage {
 public:
  Stage(const Setup& setup, const Step& step) : setup_(setup), step_(step) {}
  virtual ~Stage() = default;

  // It is called for each PE in use, in the order of their numbers.
  virtual void load(PeBuilder& pe) = 0;
  virtual Task run(Pe& pe) const = 0;

  // What it needs from the host for each window, and once for the model.
  virtual std::optional<HostCopy> tables() const { return std::nullopt; }
  virtual std::optional<HostCopy> weights() const { return std::nullopt; }
  virtual std::int64_t entries_at(Coord /*pe*/) const { return 0; }
  // The most wavelets that it sends along one line.
  virtual std::int64_t stream_wavelets() const { return 0; }
  // Before loading: leaves out the rows or bands that cannot be the last to finish. They do the same work or
  // less, no later, so the cycles hardly change. The values are then wrong.
  virtual void skip_lines(const Stage* /*next_aggregation*/) {}

 protected:
  const Layer& layer() const { return setup_.plan.model->layers[step_.layer]; }
  int output_hops() const { return setup_.plan.model->output_hops(step_.layer); }
  const Bands& in() const { return setup_.plan.input(step_).bands; }
  const Bands& out() const { return setup_.plan.output(step_).bands; }

  const Setup& setup_;
  const Step& step_;
};

std::unique_ptr<Stage> make_aggregation(const Setup& setup, const Step& step);
std::unique_ptr<Stage> make_transform(const Setup& setup, const Step& step);  // Or a reshuffle.
std::unique_ptr<Stage> make_activation(const Setup& setup, const Step& step);

// The contents of an array of f32 or f16. The values that `fill` is given start as zeros.
Contents float_contents(Type type, std::function<void(Coord, std::span<float>)> fill);

// A copy in which the PEs of a band all take the same `values(features of the band, row)`.
HostCopy copy_by_band(const Setup& setup, const Bands& bands,
                      const std::function<std::int64_t(int, int)>& values);

}  // namespace wsesim::layers
