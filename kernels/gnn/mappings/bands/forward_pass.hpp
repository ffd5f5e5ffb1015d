// The program of one window: every PE runs the plan's steps in order, with no barrier between them.
#pragma once

#include "kernels/gnn/mappings/bands/stage.hpp"
#include "sim/result.hpp"

namespace wsesim::layers {

class ForwardPass {
 public:
  // The first three must outlive this, and this its program. It skips lines if it would otherwise stream for
  // more than `longest_stream` PE-cycles.
  ForwardPass(const Plan& plan, const Rows& rows, const Machine& machine, double longest_stream);
  ForwardPass(const ForwardPass&) = delete;
  ForwardPass& operator=(const ForwardPass&) = delete;

  Program build();  // Once.
  std::int64_t entries_at(Coord pe) const;

  std::vector<HostCopy> inputs() const;
  std::vector<HostCopy> weights() const;
  HostCopy outputs() const;

  bool skips_lines() const { return skips_lines_; }  // See Stage::skip_lines().
  // A step ends when the last PE on the edge of the mesh ends it, so the steps' cycles add up to the pass.
  std::vector<std::int64_t> step_cycles(const Result& result) const;
  // A layer's outputs, as [node, feature].
  std::vector<float> read(const Result& result, int layer) const;

 private:
  void load(PeBuilder pe, const Contents& x);
  void fill_x(Coord at, std::span<float> values) const;
  bool keeps_time(Coord at) const;
  Task run(Pe& pe) const;

  Setup setup_;
  std::vector<std::unique_ptr<Stage>> stages_;
  bool skips_lines_ = false;
  std::vector<PhaseId> phases_;
  Array<std::uint32_t> step_ends_;  // Timer readings that are left for the host, each in two halves.
};

}  // namespace wsesim::layers
