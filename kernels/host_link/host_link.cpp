#include "kernels/host_link/host_link.hpp"

#include <cmath>

#include "kernels/host_link/copy_program.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

constexpr std::int64_t kFewestWords = std::int64_t{16} * kBurstWords;
constexpr double kSteadyWithin = 0.005;

double cycles_a_word(const std::vector<std::int64_t>& burst_starts, std::size_t from, std::size_t to) {
  return static_cast<double>(burst_starts[to] - burst_starts[from]) /
         static_cast<double>((to - from) * kBurstWords);
}

std::int64_t transaction_cycles(const Machine& machine) {
  return std::llround(machine.host_link.transaction_seconds * machine.clock_hz);
}

struct StreamTime {
  std::int64_t simulated = 0;
  std::int64_t extrapolated = 0;
};

// The longest channel has `words`. A stream that does not become steady is simulated whole.
StreamTime time_stream(Host& host, Way way, const HostCopy& copy, std::int64_t words, bool extrapolate) {
  for (std::int64_t kept = kFewestWords;; kept *= 2) {
    const std::int64_t dropped = extrapolate && words > 2 * kept ? words - kept : 0;
    const CopyProgram shortened(host.settings().machine, way, copy, dropped);
    const Result result = host.trial_aside(shortened.program());
    if (dropped == 0) return {result.cycles};

    const std::vector<std::int64_t> starts = shortened.burst_starts(result);
    const std::size_t third = starts.size() / 3;
    const double pace = cycles_a_word(starts, 2 * third, starts.size() - 1);
    if (std::abs(pace - cycles_a_word(starts, third, 2 * third)) <= kSteadyWithin * pace)
      return {result.cycles, std::llround(pace * static_cast<double>(dropped))};
  }
}

}  // namespace

void HostLink::transact(Way way, const std::vector<HostCopy>& copies, int times) {
  traffic_[way == Way::Out].transactions += times;
  host_.charge({"transactions on the host link", Basis::Assumed,
                times * transaction_cycles(host_.settings().machine), Counts{}, true});
  for (const HostCopy& copy : copies) stream(way, copy, times);
}

void HostLink::stream(Way way, const HostCopy& copy, int times) {
  const Machine& machine = host_.settings().machine;
  Traffic& traffic = traffic_[way == Way::Out];
  std::int64_t longest = 0;
  for (const Channel& channel : channels_of(copy, machine.host_link)) {
    traffic.words += times * channel.words;
    longest = std::max(longest, channel.words);
  }
  if (longest == 0) return;
  const auto [simulated, extrapolated] = time_stream(host_, way, copy, longest, extrapolate_);
  const std::int64_t repeated = (times - 1) * simulated;
  traffic.stream_cycles += times * (simulated + extrapolated);
  unsimulated_cycles_ += repeated + times * extrapolated;
  least_cycles_ +=
      times * static_cast<std::int64_t>(static_cast<double>(longest) * link_cycles_a_word(machine));

  // The hops of the whole copy are known from its routes, so the first charge has them all.
  const char* what = way == Way::In ? "copying in" : "copying out";
  Counts counts;
  counts.of[Counts::Hops] = static_cast<double>(times * hops_of(way, copy, machine.host_link));
  host_.charge({what, Basis::Simulated, simulated, counts, true});
  if (repeated > 0) host_.charge({what, Basis::Repeated, repeated, Counts{}, true});
  if (extrapolated > 0) host_.charge({what, Basis::Extrapolated, times * extrapolated, Counts{}, true});
}

void HostLink::report() const {
  Report& report = host_.report();
  const Ledger& ledger = host_.ledger();
  const auto& [in, out] = traffic_;
  const std::int64_t transactions = in.transactions + out.transactions;
  const std::int64_t each = transaction_cycles(host_.settings().machine);
  report.lines.push_back(
      {"Host link", fmt::format("{} words in, {} words out and {} transactions. The link's figures are the "
                                "vendor's, and its error is unknown",
                                with_commas(in.words), with_commas(out.words), with_commas(transactions))});
  report.bounds.push_back({"link", "to the host", least_cycles_ + transactions * each});
  for (const auto& [way, traffic] : {std::pair{"in", in}, std::pair{"out", out}}) {
    report.add(fmt::format("host_link.{}_words", way), traffic.words, "words", "Those of all channels.");
    report.add(fmt::format("host_link.{}_cycles", way), traffic.stream_cycles + traffic.transactions * each,
               "cycles", "The time of these copies, with their transactions.");
  }
  report.add("host_link.transactions", transactions, "", "The host's blocking commands.");
  report.add("host_link.transaction_cycles", transactions * each, "cycles", "Their assumed fixed cost.");
  report.add("host_link.extrapolated_cycles", unsimulated_cycles_, "cycles",
             "The cycles of streams that are repeated or extrapolated.");
  report.add("host_link.share",
             static_cast<double>(ledger.link_cycles()) / std::max(1.0, static_cast<double>(ledger.cycles())),
             "share",
             "The part of the job's cycles that is spent on the host link. It lies within share.idle.");
  report.add("kernel_cycles", ledger.cycles() - ledger.link_cycles(), "cycles",
             "The job without the host link.");
}

void require_room_for_link(const Machine& machine) {
  copy_colors(machine.fabric);
  const Mesh most{machine.wafer.width - 7, machine.wafer.height - 2};
  if (machine.mesh.width <= most.width && machine.mesh.height <= most.height) return;
  throw FitError(
      "with run.data: host, the copy library takes 7 columns and 2 rows of the wafer beside the {} x {} "
      "mesh. At "
      "most {} x {} fits, unless machine.wafer is raised",
      machine.mesh.width, machine.mesh.height, most.width, most.height);
}

void raise_floor_to_link(const Machine& machine, Type type, std::int64_t values, Report& report) {
  const int channels = std::min(machine.host_link.channels, machine.mesh.height);
  const double cycles =
      static_cast<double>(link_words(machine, type, values)) * link_cycles_a_word(machine) / channels;
  const Bound link{"host link", "", 2 * transaction_cycles(machine) + static_cast<std::int64_t>(cycles)};
  if (!report.floor || link.cycles > report.floor->cycles) report.floor = link;
}

}  // namespace wsesim
