// The keys that say what a stencil computes, and the Workload that they describe.
#pragma once

#include "kernels/stencil/language/workload.hpp"
#include "sim/core/parameters.hpp"

namespace wsesim::stencil {

bool names_npy_file(const Setting& setting);
int axis_named(const Setting& setting);

// An item of `sources` or `receivers`.
struct PointKeys {
  std::string field;
  std::vector<int> at;
  Setting signal;
  std::string origin;

  void declare(Parameters& p, bool is_source);
};

// The `star` or `box` shorthand.
struct ShapeKeys {
  bool present = false;
  int radius = 1;
  Setting weights;
};

struct WorkloadKeys {
  std::vector<int> grid;
  std::optional<std::int64_t> steps;
  std::optional<Precision> precision;
  std::string mlir;
  ShapeKeys star;
  ShapeKeys box;
  std::vector<PointKeys> sources;
  std::vector<PointKeys> receivers;
  // These stay as written, since each knows its file and line.
  Setting constants;
  Setting scalars;
  Setting inputs;
  Setting lets;
  Setting update;
  Setting stages;
  Setting until;
  Setting boundary = Setting::scalar("fixed");
  Setting margin;
  Setting initial;

  void declare(Parameters& p);
};

// An input whose .npy file has one long axis, which can only be one of the grid's, lies along that axis.
WorkloadKeys with_axes_of_files(WorkloadKeys keys);

// Parses the expressions. `program` is what keys.mlir holds, if that is set. It reads no file.
Workload workload_of(const WorkloadKeys& keys, std::optional<Workload> program = {});

}  // namespace wsesim::stencil
