// wsesim gpu-export: writes a config's workload for the CUDA program.
#include "sim/core/text.hpp"
#include "sim/run/output/files.hpp"
#include "tools/cli/config_arguments.hpp"
#include "tools/cli/live_progress.hpp"
#include "validation/gpu/kernel_work.hpp"

namespace wsesim {
namespace {

class GpuExportCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    config_.declare(arguments);
    arguments.required_text("-o,--output", output_,
                            "The workload file. Its name becomes that of its timings");
  }

  ExitCode run() override {
    RunConfig config = read_config(config_.load(), builtin_registry());
    config.stored.require_unchanged(config.files);
    config.files.protect_inputs("-o", output_);
    const FileKind kind = kind_starting_with("a GPU workload", "wsesim-workload-");
    check_writable(output_, kind);
    const gpu::Export workload =
        with_progress("loading the workload", [&] { return gpu::export_workload(config); });
    write_file(output_, kind, workload.text);
    fmt::print("{}  {}\n", workload.hash, printable(output_));
    return ExitCode::Done;
  }

 private:
  ConfigArguments config_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Subcommand> make_gpu_export_command() { return std::make_unique<GpuExportCommand>(); }

}  // namespace wsesim
