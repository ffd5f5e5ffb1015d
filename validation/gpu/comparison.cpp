#include "validation/gpu/comparison.hpp"

#include <algorithm>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/run/output/summary.hpp"
#include "validation/gpu/fit.hpp"
#include "validation/gpu/kernel_work.hpp"

namespace wsesim::gpu {
namespace {

using Value = decltype(Figure::value);

Value or_null(std::optional<double> value) { return value ? Value(*value) : Value(); }

const Measurement* find_timing(const std::vector<Measurement>& timings, const std::string& hash) {
  const auto found = std::ranges::find(timings, hash, &Measurement::hash);
  return found == timings.end() ? nullptr : &*found;
}

std::string about(const Measurement& timing) {
  std::string text;
  if (!timing.method.empty()) text += fmt::format(", {} kernel", timing.method);
  if (timing.spread) text += fmt::format(", spread {:.1f}%", 100 * *timing.spread);
  if (timing.alone_seconds)
    text += fmt::format(". Launched alone it takes {}", with_prefix(*timing.alone_seconds, "s"));
  if (timing.tf32_seconds)
    text += fmt::format(". With TF32 it takes {}", with_prefix(*timing.tf32_seconds, "s"));
  return text;
}

std::string about(const Errors& held_out) {
  if (held_out.count == 0) return "Its error is unknown: the card has no held-out timings of this kind";
  return fmt::format("On {} held-out workloads its median error is {:.0f}%, and its worst {:.0f}%",
                     held_out.count, 100 * held_out.median, 100 * held_out.worst);
}

class Comparison final : public Extension {
 public:
  void declare(Parameters& p) override {
    p.optional_group("gpu", wanted_, [&] {
      // As a path, a card's file counts among the run's inputs.
      const std::string type = card_name_.starts_with('/') ? "path" : join(card_names()) + ", or a YAML file";
      p.add({"card", type, "",
             "Show this GPU's time for the same work: measured if it has been, and else modelled.",
             [&](const Setting& name) {
               card_name_ = resolve_card(name);
               if (card_name_.starts_with('/')) card_timings_file_ = load_card(card_name_).timings_file;
             },
             [&] { return card_name_.empty() ? Setting{} : Setting::scalar(card_name_); }});
      p.require(!card_name_.empty(), "card", "is required: " + join(card_names()) + ", or a YAML file");
      p.path("timings", timings_file_,
             "A table of your own times on that card. They come before the card's.");
      // No config can set this. It makes the table that a card's file names one of the run's inputs.
      if (!card_timings_file_.empty())
        p.only_if(false, "the card names it", [&] { p.path("card_timings", card_timings_file_, ""); });
    });
  }

  void prepare(const Run& run) override {
    if (!wanted_) return;
    require_gpu_work(run.config(), "gpu.card");
    card_ = load_card(card_name_);
    if (!timings_file_.empty()) own_timings_ = load_timings(timings_file_);
  }

  void conclude(const Run& run, Report& report) override {
    if (!wanted_) return;
    const KernelWork work = work_of(run.kernel());
    const Measurement* timing = find_timing(own_timings_, work.hash);
    if (timing == nullptr && !timings_file_.empty()) {
      report.warnings.push_back(fmt::format("{} has no time for this workload, whose hash is {}",
                                            timings_file_, work.hash.empty() ? "none" : work.hash));
    }
    if (timing == nullptr) timing = find_timing(card_.timings, work.hash);
    const bool measured = timing != nullptr;
    const double each = measured ? timing->seconds : card_.model.seconds(work.demand);
    const double seconds = each * static_cast<double>(work.repetitions);
    const double speedup = seconds / run.seconds();
    const std::string& device = measured && !timing->card.empty() ? timing->card : card_.device;
    // No held-out timing is like work that the CUDA program cannot do.
    const Errors held_out = work.hash.empty() ? Errors{} : errors_of(card_, work.demand.kind, Split::HeldOut);

    report.figures.insert(
        report.figures.end(),
        {{"gpu.device", device},
         {"gpu.source", std::string(measured ? "measured" : "model")},
         {"gpu.seconds", seconds},
         {"gpu.wafer_speedup", run.seconds() > 0 ? Value(speedup) : Value()},
         {"gpu.precision", work.precision},
         {"gpu.spread", measured ? or_null(timing->spread) : Value()},
         {"gpu.model_error", measured || held_out.count == 0 ? Value() : Value(held_out.median)},
         {"gpu.workload_hash", work.hash}});

    std::string time = with_prefix(seconds, "s");
    if (work.repetitions > 1)
      time += fmt::format(" ({} steps of {})", with_commas(work.repetitions), with_prefix(each, "s"));
    if (measured) {
      report.lines.push_back(
          {"GPU, measured", fmt::format("{} on {} in {}{}", time, device, work.precision, about(*timing))});
    } else {
      report.lines.push_back({"GPU, model", fmt::format("{} for {} in {}, from a model and not measured. {}",
                                                        time, device, work.precision, about(held_out))});
    }
    if (run.seconds() == 0) return;
    report.lines.push_back(
        {"", fmt::format("{} simulated PEs are {:.3g} times as {} as {}, with the data resident on both",
                         with_commas(static_cast<std::int64_t>(run.machine().mesh.size())),
                         std::max(speedup, 1 / speedup), speedup >= 1 ? "fast" : "slow",
                         measured ? "that" : "that model")});
  }

 private:
  bool wanted_ = false;
  std::string card_name_;
  std::string timings_file_;
  std::string card_timings_file_;
  Card card_;
  std::vector<Measurement> own_timings_;
};

}  // namespace

std::unique_ptr<Extension> make_comparison() { return std::make_unique<Comparison>(); }

}  // namespace wsesim::gpu
