#include "kernels/host_link/host_link.hpp"

#include <cmath>

#include "kernels/host_link/copy_program.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

constexpr std::int64_t kFewestWords = std::int64_t{16} * kBurstWords;
constexpr std::int64_t kMostWords = 16 * kFewestWords;
constexpr double kSteadyWithin = 0.005;

double cycles_a_word(const std::vector<std::int64_t>& burst_starts, std::size_t from, std::size_t to) {
  return static_cast<double>(burst_starts[to] - burst_starts[from]) /
         static_cast<double>((to - from) * kBurstWords);
}

void add_figures(const std::string& prefix, const LinkTime& time, Report& report) {
  report.figures.push_back({prefix + "words", time.words});
  report.figures.push_back({prefix + "cycles", time.cycles()});
}

}  // namespace

LinkTime& LinkTime::operator+=(const LinkTime& more) {
  transactions += more.transactions;
  transaction_cycles += more.transaction_cycles;
  words += more.words;
  stream_cycles += more.stream_cycles;
  extrapolated_cycles += more.extrapolated_cycles;
  least_cycles += more.least_cycles;
  is_steady = is_steady && more.is_steady;
  return *this;
}

LinkTime LinkTime::repeated(int times) const {
  LinkTime again = *this;
  again.extrapolated_cycles = stream_cycles;
  LinkTime all = *this;
  for (int time = 1; time < times; ++time) all += again;
  return all;
}

LinkTime HostLink::transact(Way way, const std::vector<HostCopy>& copies) const {
  LinkTime time{
      .transactions = 1,
      .transaction_cycles = std::llround(machine_.host_link.transaction_seconds * machine_.clock_hz)};
  for (const HostCopy& copy : copies) time += stream(way, copy);
  return time;
}

LinkTime HostLink::stream(Way way, const HostCopy& copy) const {
  LinkTime time;
  std::int64_t longest = 0;
  for (const Channel& channel : channels_of(copy, machine_.host_link)) {
    time.words += channel.words;
    longest = std::max(longest, channel.words);
  }
  if (longest == 0) return time;
  time.least_cycles = static_cast<std::int64_t>(static_cast<double>(longest) * link_cycles_a_word(machine_));

  for (std::int64_t kept = kFewestWords;; kept *= 2) {
    const std::int64_t dropped = extrapolate_ && longest > 2 * kept ? longest - kept : 0;
    const CopyProgram shortened(machine_, way, copy, dropped);
    const Result result = simulate_(shortened.program(), false);
    time.stream_cycles = result.cycles;
    if (dropped == 0) return time;

    const std::vector<std::int64_t> starts = shortened.burst_starts(result);
    const std::size_t third = starts.size() / 3;
    const double pace = cycles_a_word(starts, 2 * third, starts.size() - 1);
    const bool is_steady = std::abs(pace - cycles_a_word(starts, third, 2 * third)) <= kSteadyWithin * pace;
    if (!is_steady && kept < kMostWords) continue;
    time.extrapolated_cycles = std::llround(pace * static_cast<double>(dropped));
    time.stream_cycles += time.extrapolated_cycles;
    time.is_steady = is_steady;
    return time;
  }
}

void require_room_for_link(const Machine& machine) {
  const Mesh most{machine.wafer.width - 7, machine.wafer.height - 2};
  if (machine.mesh.width <= most.width && machine.mesh.height <= most.height) return;
  throw FitError(
      "with run.data: host, the copy library takes 7 columns and 2 rows of the wafer beside the {} x {} "
      "mesh. At "
      "most {} x {} fits, unless machine.wafer is raised",
      machine.mesh.width, machine.mesh.height, most.width, most.height);
}

void report_link(const LinkTime& in, const LinkTime& out, std::int64_t kernel_cycles, Report& report) {
  LinkTime both = in;
  both += out;
  const WholeRun kernel = report.whole_run.value_or(WholeRun{kernel_cycles});
  std::string origin = fmt::format("{} on the host link", with_commas(both.cycles()));
  if (both.extrapolated_cycles > 0)
    origin +=
        fmt::format(" ({} of them extrapolated from a steady stream)", with_commas(both.extrapolated_cycles));
  origin += fmt::format(" and {} in the kernel{}", with_commas(kernel.cycles),
                        kernel.origin.empty() ? "" : " (" + kernel.origin + ")");
  report.whole_run = {kernel.cycles + both.cycles(), origin, both.cycles()};

  report.lines.push_back(
      {"Host link",
       fmt::format("{} words in take {} cycles, {} words out {}, and {} transactions {}. The link's "
                   "figures are the vendor's, and its error is unknown",
                   with_commas(in.words), with_commas(in.stream_cycles), with_commas(out.words),
                   with_commas(out.stream_cycles), with_commas(both.transactions),
                   with_commas(both.transaction_cycles))});
  report.bounds.push_back({"link", "to the host", both.least_cycles});
  add_figures("host_link.in_", in, report);
  add_figures("host_link.out_", out, report);
  report.figures.push_back({"host_link.transactions", both.transactions});
  report.figures.push_back({"host_link.transaction_cycles", both.transaction_cycles});
  report.figures.push_back({"host_link.extrapolated_cycles", both.extrapolated_cycles});
  report.figures.push_back({"kernel_cycles", kernel.cycles});
  if (both.extrapolated_cycles > 0) report.figures.push_back({"extrapolated", true});
  if (!both.is_steady) {
    report.warnings.emplace_back(
        "a stream on the host link was not steady when it was extrapolated. kernel.extrapolate: false "
        "simulates "
        "all of it");
  }
}

}  // namespace wsesim
