// Every config in tests/configs/agreement/ runs on both engines. A new kernel or mapping must add one.
#include "tests/support/agreement.hpp"

#include <filesystem>
#include <set>

#include "kernels/builtin/builtin.hpp"
#include "sim/core/text.hpp"
#include "sim/run/config/setting_edits.hpp"
#include "sim/run/config/yaml.hpp"
#include "sim/run/run.hpp"

namespace wsesim::testing {
namespace {

const Registry kRegistry{builtin_kernels(), {plain_engine("systemc", "", open_systemc)}};

std::set<std::string> config_files() {
  std::set<std::string> files;
  for (const auto& entry :
       std::filesystem::directory_iterator(WSESIM_SOURCE_DIR "/tests/configs/agreement")) {
    if (entry.path().extension() == ".yaml") files.insert(entry.path().string());
  }
  return files;
}

// The values that the configs of one kernel give a key, its default included.
std::set<std::string> values_in_configs(const std::string& kernel, const std::string& key) {
  std::set<std::string> values;
  for (const std::string& file : config_files()) {
    RunConfig config = read_config(load_yaml(file), kRegistry);
    const Setting stored = store_config(config);
    const Setting* value = find_dotted(stored, key);
    if (config.kernel_name == kernel && value != nullptr) values.insert(value->text);
  }
  return values;
}

TEST_CASE("each kernel is right on the SystemC engine, and the fast engine gives the same result") {
  for (const std::string& file : config_files()) {
    CAPTURE(file);
    const Run run = run_config(load_yaml(file), kRegistry);
    const Result fast = run_fast(run.program(), {.numerics = run.config().settings.numerics});
    CHECK(difference(run.program(), fast, run.result()) == "");
  }
}

TEST_CASE("every kernel and every mapping has a config in tests/configs/agreement") {
  for (const KernelType& type : kRegistry.kernels) {
    // Its host script pauses the simulation, so tests/tools/csl/test_kernel.py compares the engines.
    if (type.name == "csl") continue;
    CAPTURE(type.name);
    CHECK(values_in_configs(type.name, "kernel.type").size() == 1);

    const std::unique_ptr<Kernel> kernel = type.make();
    for (const ParameterDescription& key :
         describe_parameters("kernel", [&](Parameters& p) { kernel->declare(p); })) {
      if (key.key != "kernel.mapping") continue;
      const std::set<std::string> covered = values_in_configs(type.name, key.key);
      INFO("covered: ", join({covered.begin(), covered.end()}), "; offered: ", key.type);
      CHECK(std::ssize(covered) == std::ranges::count(key.type, ',') + 1);
    }
  }
}

}  // namespace
}  // namespace wsesim::testing
