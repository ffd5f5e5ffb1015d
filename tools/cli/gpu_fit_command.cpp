// wsesim gpu-fit: fits a card's model to its timings, and gives the errors.
#include "sim/run/output/figures.hpp"
#include "tools/cli/command.hpp"
#include "validation/gpu/fit.hpp"

namespace wsesim {
namespace {

class GpuFitCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.required_text("CARD", card_, "A card that ships, or a YAML file that describes one");
    arguments.json_flag(json_);
  }

  // The text is YAML, to paste into the card's file.
  ExitCode run() override {
    gpu::Card card = gpu::load_card(gpu::resolve_card(Setting::scalar(card_)));
    card.model = gpu::fitted_model(card);
    std::vector<Figure> figures;
    std::string text = "model:\n";
    for (const gpu::Constant& constant : gpu::model_constants()) {
      figures.push_back({fmt::format("model.{}", constant.key), card.model.*constant.value});
      text += fmt::format("  {}: {:.3g}\n", constant.key, card.model.*constant.value);
    }
    for (std::size_t index = 0; index < gpu::kWorkloadKinds.size(); ++index) {
      const std::string_view kind = gpu::kWorkloadKinds[index];
      for (const auto& [split, name] :
           {std::pair{gpu::Split::Fit, "fit"}, {gpu::Split::HeldOut, "held_out"}}) {
        const gpu::Errors errors = gpu::errors_of(card, static_cast<gpu::DemandKind>(index), split);
        if (errors.count == 0) continue;
        const std::string key = fmt::format("{}.{}.", kind, name);
        figures.insert(figures.end(), {{key + "workloads", errors.count},
                                       {key + "median_error", errors.median},
                                       {key + "worst_error", errors.worst}});
        text += fmt::format("# {}, {}: {} workloads, median error {:.1f}%, worst {:.1f}%\n", kind, name,
                            errors.count, 100 * errors.median, 100 * errors.worst);
      }
    }
    fmt::print("{}", json_ ? to_json(figures) : text);
    return ExitCode::Done;
  }

 private:
  std::string card_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_gpu_fit_command() { return std::make_unique<GpuFitCommand>(); }

}  // namespace wsesim
