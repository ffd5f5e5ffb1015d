// The host link, for a run with `run.data: host`. The host's commands follow one another: a transaction of
// copies in, which also launches the kernel, and one of copies out. So each copy is a program of its own, and
// their cycles add up (docs/host-link.md).
#pragma once

#include "kernels/host_link/host_copy.hpp"
#include "sim/run/kernel.hpp"

namespace wsesim {

struct LinkTime {
  std::int64_t transactions = 0;
  std::int64_t transaction_cycles = 0;
  std::int64_t words = 0;  // Of all channels.
  std::int64_t stream_cycles = 0;
  std::int64_t extrapolated_cycles = 0;  // A part of stream_cycles.
  std::int64_t least_cycles = 0;         // Of the busiest channels, at their rate.
  bool is_steady = true;

  std::int64_t cycles() const { return transaction_cycles + stream_cycles; }
  LinkTime& operator+=(const LinkTime& more);
  // For so many of these in all. Only the first was simulated.
  LinkTime repeated(int times) const;
};

class HostLink {
 public:
  // If it may `extrapolate`, only the end of a long stream is simulated, enough for its pace to be steady.
  HostLink(const Machine& machine, const Simulator& simulate, bool extrapolate)
      : machine_(machine), simulate_(simulate), extrapolate_(extrapolate) {}

  LinkTime transact(Way way, const std::vector<HostCopy>& copies) const;

 private:
  LinkTime stream(Way way, const HostCopy& copy) const;

  const Machine& machine_;
  const Simulator& simulate_;
  bool extrapolate_;
};

// Refuses a mesh that leaves no room on the wafer for the PEs of the vendor's copy library.
void require_room_for_link(const Machine& machine);

// Adds a job's copies to its report, and makes Report::whole_run of them and the kernel's cycles: those that
// are already there, or else `kernel_cycles`.
void report_link(const LinkTime& in, const LinkTime& out, std::int64_t kernel_cycles, Report& report);

}  // namespace wsesim
