// The host link, for a run with `run.data: host`. The host's commands follow one another: a transaction of
// copies in, which also launches the kernel, and one of copies out. So each copy is a program of its own, and
// their cycles add up (docs/host-link.md).
#pragma once

#include "kernels/host_link/host_copy.hpp"
#include "sim/run/host.hpp"

namespace wsesim {

class HostLink {
 public:
  // If it may `extrapolate`, only the end of a long stream is simulated, enough for its pace to be steady.
  explicit HostLink(Host& host, bool extrapolate = true) : host_(host), extrapolate_(extrapolate) {}

  // Times one transaction of these copies, and charges it `times` times to the host's ledger. It moves no
  // values.
  void transact(Way way, const std::vector<HostCopy>& copies, int times = 1);
  // After the job's last charge: adds the link's line, figures and bound to the host's report.
  void report() const;

 private:
  struct Traffic {
    std::int64_t words = 0;
    std::int64_t stream_cycles = 0;
    std::int64_t transactions = 0;
  };

  void stream(Way way, const HostCopy& copy, int times);

  Host& host_;
  bool extrapolate_;
  std::array<Traffic, 2> traffic_;  // By way.
  std::int64_t unsimulated_cycles_ = 0;
  std::int64_t least_cycles_ = 0;  // Of the busiest channels, at their rate.
};

// Refuses a mesh that leaves no room on the wafer for the PEs of the vendor's copy library, and a fabric that
// lacks what its copies need.
void require_room_for_link(const Machine& machine);

// Raises Report::floor to the least time in which a job can take in and give back so many values in all.
void raise_floor_to_link(const Machine& machine, Type type, std::int64_t values, Report& report);

}  // namespace wsesim
