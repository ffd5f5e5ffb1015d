#include "sim/run/run.hpp"

#include <omp.h>

#include <filesystem>

#include "sim/core/error.hpp"
#include "sim/run/config/setting_edits.hpp"
#include "sim/run/config/yaml.hpp"
#include "sim/run/output/figures.hpp"
#include "sim/run/output/file_kinds.hpp"

namespace wsesim {
namespace {

// Holds a kernel's own parallel loops, such as its reference, to run.threads.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) {
    if (threads > 0) omp_set_num_threads(threads);
  }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Result run_engine(const RunConfig& config, const Program& program, EngineOptions options, Report& report) {
  if (!config.timeline.wanted) return config.engine().run(program, options, report);
  Timeline timeline(config.timeline.window, program.mesh());
  options.timeline = &timeline;
  return run_and_save(
      [&] { return config.engine().run(program, options, report); },
      [&] { write_file(config.timeline.file, timeline_kind(), to_chrome_trace(timeline, program)); });
}

}  // namespace

void Run::load() {
  if (program_) return;
  const ThreadLimit limit(config_.threads);
  config_.plugins.add_to(report_);
  auto program = std::make_unique<const Program>(config_.kernel->load(config_.settings, report_));
  program->check();
  config_.timeline.check_within(program->mesh(), "output.timeline");
  program_ = std::move(program);
  lines_at_load_ = report_.lines.size();
  for (const auto& [key, path] : config_.files.read) {
    if (config_.plugins.files().contains(key)) continue;  // Its hash is that of when it was opened.
    // A pipe has been used up by now.
    if (std::filesystem::is_regular_file(path) || std::filesystem::is_directory(path))
      report_.figures.push_back({"input_hash." + key, hash_of_contents(path)});
  }
  resolved_config_ = store_config(config_);
  for (const Figure& choice : report_.chosen)
    set_dotted(resolved_config_, choice.key,
               parse_yaml(to_json({{"v", choice.value, "", "", choice.is_json}}), "auto", "").items[0]);
  for (const auto& extension : config_.extensions) extension->prepare(*this);
}

void Run::simulate(std::function<void(const Progress&)> on_progress) {
  load();
  const ThreadLimit limit(config_.threads);
  const EngineOptions options{.threads = config_.threads,
                              .numerics = config_.settings.numerics,
                              .max_cycles = config_.max_cycles,
                              .on_progress = std::move(on_progress)};
  const auto counted = [&](const std::function<Result()>& run) {
    const auto start = std::chrono::steady_clock::now();
    Result result = run();
    simulate_seconds_ += seconds_since(start);
    simulated_pe_cycles_ += static_cast<double>(result.cycles) * static_cast<double>(result.mesh.size());
    return result;
  };
  config_.kernel->run_others(config_.settings, [&](const Program& program, bool numerics) {
    EngineOptions own = options;
    own.numerics = numerics;
    Report unused;
    return counted([&] { return config_.engine().run(program, own, unused); });
  });
  while (true) {
    result_ = counted([&] { return run_engine(config_, *program_, options, report_); });
    std::optional<Program> next = config_.kernel->next_program(*result_);
    if (!next) break;
    result_.reset();
    program_ = std::make_unique<const Program>(std::move(*next));
  }
  config_.kernel->conclude(config_.settings, *result_, report_);
  for (const auto& extension : config_.extensions) extension->conclude(*this, report_);
}

void Run::require_verified() const {
  if (!report_.verification || report_.verification->passed()) return;
  const Verification& found = *report_.verification;
  throw MismatchError(
      "the result differs from the host reference: {} is off by {:.3g}, where {:.3g} is allowed", found.worst,
      found.max_error, found.tolerance);
}

double Run::total_seconds() const { return seconds_since(began_); }

Run run_config(const Setting& config, const Registry& registry) {
  Run run(config, registry);
  run.simulate();
  run.require_verified();
  return run;
}

}  // namespace wsesim
