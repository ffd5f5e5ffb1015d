// What a kernel has to say about a run, as plain data. The summary, the JSON and the HDF5 file are made from
// it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace wsesim {

// One value of the JSON and one attribute of the HDF5 file. Dots in the key nest it: "graph.entries".
struct Figure {
  std::string key;
  std::variant<std::monostate, bool, std::int64_t, double, std::string> value;
};

// A line of the summary for people: "Graph", "2,708 vertices, 10,556 entries".
struct SummaryLine {
  std::string label;
  std::string text;
};

struct Axis {
  std::string name;
  std::size_t size = 0;
  std::vector<std::string> labels;  // If empty, its coordinates are 0, step, 2 * step, ...
  std::int64_t step = 1;
};

// An array of the HDF5 file, in row-major order.
struct Dataset {
  std::string path;  // "/values/output/y"
  std::string units;
  std::vector<Axis> axes;
  std::variant<std::vector<float>, std::vector<double>, std::vector<std::int32_t>, std::vector<std::int64_t>>
      values;
};

// Compares outputs with a host reference. Each output has a bound of its own, and the one kept is that of the
// output which comes nearest to its bound, or goes furthest past it.
struct Verification {
  double max_error = 0;
  double tolerance = 0;
  double share_of_bound = 0;  // Above 1, the run fails.
  std::int64_t outputs = 0;
  std::string worst;  // "y[12, 3]"

  bool passed() const { return share_of_bound <= 1; }

  // Returns whether this output is now the worst, so that the caller can name it in `worst`.
  bool compare(double simulated, double reference, double bound) {
    ++outputs;
    const double error = simulated > reference ? simulated - reference : reference - simulated;
    if (error <= share_of_bound * bound || error == 0) return false;
    constexpr double kFarOut = 1e300;
    const double share = error < bound * kFarOut ? error / bound : kFarOut;  // Also catches NaN.
    if (share <= share_of_bound) return false;
    share_of_bound = share;
    max_error = error;
    tolerance = bound;
    return true;
  }
  void merge(const Verification& other) {
    const std::int64_t both = outputs + other.outputs;
    if (other.share_of_bound > share_of_bound) *this = other;
    outputs = both;
  }
};

// The least time that one resource needs, known before simulating.
struct Bound {
  std::string resource;  // "compute", "ramp", "link" or "latency"
  std::string where;     // "PE (3, 4)"
  std::int64_t cycles = 0;
};

// For a job that is more than its last program. `cycles`, `seconds`, energy and the bounds are then those of
// the job, while all that the engine counts belongs to that program, whose length is reported as
// `simulated_cycles`.
struct WholeRun {
  std::int64_t cycles = 0;
  std::string origin;  // "extrapolated to 1,000 steps from the 8 that were simulated"
  std::int64_t link_cycles =
      0;  // The part spent on the host link, in which the PEs draw only their power at rest.
};

struct Report {
  std::vector<SummaryLine> lines;
  std::vector<Figure> figures;
  std::vector<Dataset> datasets;
  std::vector<std::string> warnings;
  std::vector<std::string> left_out;  // What the cycles do not include: "loading the graph and x".
  std::vector<Bound> bounds;
  std::optional<WholeRun> whole_run;
  std::string schedule;  // Names the measured schedule that the program follows, if any: "cora_window".
  std::optional<Verification> verification;  // Absent without numerics.
  std::int64_t host_bytes = 0;               // An estimate of the memory that simulating will need.
};

}  // namespace wsesim
