#include "sim/run/output/summary.hpp"

#include <algorithm>
#include <array>

#include "sim/core/computer.hpp"
#include "sim/core/text.hpp"
#include "sim/run/output/statistics.hpp"

namespace wsesim {
namespace {

using Lines = std::vector<SummaryLine>;

constexpr std::size_t kTextColumns = 94;

double ratio(auto part, auto whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}
std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

Lines opening_lines(const Run& run) {
  const Mesh mesh = run.program().mesh();
  Lines lines{{"Run", fmt::format("{} on {} x {} PEs of {}", run.config().kernel_name, mesh.width,
                                  mesh.height, run.config().preset)}};
  lines.insert(lines.end(), run.report().lines.begin(),
               run.report().lines.begin() + static_cast<std::ptrdiff_t>(run.lines_at_load()));
  return lines;
}

SummaryLine sram_line(const Run& run) {
  const Coord fullest = run.program().fullest_pe();
  const std::int64_t bytes = run.program().image(fullest).sram_bytes;
  const int limit = run.machine().pe.sram_bytes;
  return {"Peak SRAM", fmt::format("{} of {} bytes ({}), on PE {}", with_commas(bytes), with_commas(limit),
                                   percent(ratio(bytes, limit)), fullest)};
}

std::string words_for(const Bound& bound) {
  return fmt::format("{} cycles of {}{}", with_commas(bound.cycles), bound.resource,
                     bound.where.empty() ? "" : " (" + bound.where + ")");
}

void add_time_lines(Lines& lines, const Run& run) {
  const Result& result = run.result();
  const Statistics found = statistics_of(result);
  lines.push_back(
      {"Cycles", fmt::format("{}, which is {} at an assumed {}", with_commas(run.cycles()),
                             with_prefix(run.seconds(), "s"), with_prefix(run.machine().clock_hz, "Hz"))});
  if (const std::optional<WholeRun>& whole = run.report().whole_run) {
    lines.push_back({"", fmt::format("{}. Shares and hops are those of the {} simulated cycles",
                                     whole->origin, with_commas(result.cycles))});
  }
  if (const Bound* bound = tightest_bound(run.report()); bound != nullptr && bound->cycles > 0) {
    lines.push_back({"Bound by", fmt::format("{}; the run takes {:.2f} times this lower bound",
                                             words_for(*bound), ratio(run.cycles(), bound->cycles))});
  }
  lines.push_back(
      {"PE time", fmt::format("{} arithmetic, {} overhead, {} input wait, {} output wait, {} idle",
                              percent(found.time.arithmetic), percent(found.time.overhead),
                              percent(found.time.input_wait), percent(found.time.output_wait),
                              percent(found.time.idle))});
  std::vector<std::string> phases;
  for (std::size_t i = 0; i < result.phase_cycles.size(); ++i) {
    phases.push_back(fmt::format("{} {}", percent(ratio(result.phase_cycles[i], result.cycles)),
                                 run.program().phases()[i]));
  }
  if (phases.size() > 1) lines.push_back({"Phases", join(phases)});
  lines.push_back(
      {"Busiest PE", fmt::format("{}: busy in {} of the cycles, {:.2f} times the mean", found.busiest_pe,
                                 percent(ratio(found.busiest_pe_cycles, result.cycles)),
                                 ratio(found.busiest_pe_cycles, found.mean_busy_cycles))});
  if (found.busiest_link_wavelets == 0) return;
  lines.push_back(
      {"Busiest link", fmt::format("{} from {}: in use in {} of the cycles. All links: {} wavelet-hops",
                                   name_of(found.busiest_link_direction), found.busiest_link_from,
                                   percent(ratio(found.busiest_link_wavelets, result.cycles)),
                                   with_commas(result.wavelet_hops()))});
}

SummaryLine verification_line(const Run& run) {
  const std::optional<Verification>& found = run.report().verification;
  if (!found) {
    return {"Verified",
            run.config().settings.numerics ? "no: the kernel has no reference" : "no: run.numerics is false"};
  }
  const std::string error =
      fmt::format("error {:.2g}, where {:.2g} is allowed", found->max_error, found->tolerance);
  if (!found->passed()) return {"Verified", fmt::format("FAILED at {}: {}", found->worst, error)};
  return {"Verified", fmt::format("{} outputs match the f64 host reference {}", with_commas(found->outputs),
                                  found->max_error == 0 ? "exactly" : "(worst " + error + ")")};
}

// Breaks `text` at spaces, and starts each further line with `indent`.
std::string wrapped(std::string_view text, std::string_view indent) {
  std::string lines;
  while (true) {
    std::size_t end = std::min(text.find('\n'), text.size());
    if (end > kTextColumns) end = std::min(end, text.rfind(' ', kTextColumns));
    lines.append(text.substr(0, end)).append("\n");
    if (end == text.size()) return lines;
    text.remove_prefix(end + 1);
    lines.append(indent);
  }
}

}  // namespace

Lines check_summary(const Run& run) {
  Lines lines = opening_lines(run);
  lines.push_back(sram_line(run));
  for (const auto& [purpose, bytes] : run.program().sram_by_purpose(run.program().fullest_pe())) {
    lines.push_back({"", fmt::format("{:>8}  {}", with_commas(bytes), purpose)});
  }
  std::vector<Bound> bounds = run.report().bounds;
  std::ranges::stable_sort(bounds, std::greater{}, &Bound::cycles);
  for (const Bound& bound : bounds)
    lines.push_back({&bound == bounds.data() ? "Lower bound" : "", words_for(bound)});
  if (const std::int64_t bytes = run.report().host_bytes; bytes > 0) {
    lines.push_back(
        {"Host memory", fmt::format("about {} to simulate", with_prefix(static_cast<double>(bytes), "B"))});
  }
  lines.push_back({"Fits", "yes; nothing was simulated"});
  return lines;
}

Lines run_summary(const Run& run) {
  const Report& report = run.report();
  Lines lines = opening_lines(run);
  add_time_lines(lines, run);
  lines.push_back(sram_line(run));
  const Energy energy = energy_of(run.machine(), run.result(), run.cycles(), run.link_cycles());
  lines.push_back(
      {"Energy", fmt::format("{} as a rough estimate, {:.0f}% of it these PEs' power at rest",
                             with_prefix(energy.total(), "J"), 100 * ratio(energy.idle, energy.total()))});
  lines.insert(lines.end(), report.lines.begin() + static_cast<std::ptrdiff_t>(run.lines_at_load()),
               report.lines.end());
  if (!report.left_out.empty()) lines.push_back({"Not timed", join(report.left_out, "; ")});
  lines.push_back(verification_line(run));
  lines.push_back({"Host", fmt::format("{} and {}; the {} engine ran {:.1f} million PE-cycles a second",
                                       with_prefix(run.total_seconds(), "s"),
                                       with_prefix(static_cast<double>(peak_memory_bytes()), "B"),
                                       run.config().engine_name,
                                       ratio(run.simulated_pe_cycles(), run.simulate_seconds()) / 1e6)});
  return lines;
}

std::string to_text(const Lines& lines) {
  std::size_t width = 0;
  for (const SummaryLine& line : lines) width = std::max(width, line.label.size() + 2);
  std::string text;
  for (const SummaryLine& line : lines) {
    text += fmt::format("{:<{}}{}", line.label, line.text.empty() ? 0 : width,
                        wrapped(line.text, std::string(width, ' ')));
  }
  return text;
}

std::string with_prefix(double value, std::string_view unit) {
  constexpr std::array kPrefixes{"p", "n", "u", "m", "", "k", "M", "G", "T"};
  constexpr double kRoundsTo1000 = 999.5;
  if (value == 0 || (unit == "s" && value >= kRoundsTo1000)) return fmt::format("{:.0f} {}", value, unit);
  std::size_t prefix = 0;
  for (value *= 1e12; value >= kRoundsTo1000 && prefix + 1 < kPrefixes.size(); value /= 1000) ++prefix;
  return fmt::format("{:.3g} {}{}", value, kPrefixes[prefix], unit);
}

}  // namespace wsesim
