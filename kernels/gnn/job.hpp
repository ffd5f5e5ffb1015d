// The two kinds of run that are more than one resident aggregation. The kernel hands its steps on to one of
// them.
#pragma once

#include "kernels/host_link/host_link.hpp"

namespace wsesim::layers {

class Job {
 public:
  virtual ~Job() = default;

  // As in Kernel. The program is that of the first window, and the others are among the rest.
  virtual Program load(const RunSettings& settings, Report& report) = 0;
  virtual void run_others(const RunSettings& settings, const Simulator& simulate) = 0;
  virtual void conclude(const RunSettings& settings, const Result& result, Report& report) = 0;
};

// The keys that both have.
struct StreamKeys {
  std::optional<int> host_windows;
  bool extrapolate = true;
};

constexpr int kMostWindows = 4096;

// The count to try after `windows` did not fit, or 0 once each of `outputs` has had its own.
inline int more_windows(int windows, std::uint32_t outputs) {
  const int most = static_cast<int>(std::min<std::uint32_t>(outputs, kMostWindows));
  return windows >= most ? 0 : std::min(most, std::max(windows + 1, windows * 4 / 3));
}

}  // namespace wsesim::layers
