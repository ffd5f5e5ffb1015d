#include "tools/cli/config_arguments.hpp"

#include <filesystem>

#include "sim/core/embedded_file.hpp"
#include "sim/run/yaml.hpp"

namespace wsesim {

std::vector<EmbeddedFile> embedded_example();

void ConfigArguments::declare(Arguments& arguments) {
  arguments.text("CONFIG", file, "A YAML file, or - for standard input. With none, a built-in GNN example");
  arguments.texts("--set", overrides, "KEY=VALUE: a dotted key and a YAML value. May be repeated");
}

Setting ConfigArguments::load() const {
  Setting config = file.empty()
                       ? parse_yaml(std::string(embedded_example().at(0).text), "the built-in example")
                       : load_yaml(file);
  for (const std::string& assignment : overrides) apply_override(config, assignment);
  return config;
}

void ConfigArguments::protect_inputs(const RunConfig& config, const std::string& output) const {
  std::map<std::string, std::string> inputs = config.files_read;
  inputs["the config"] = file;
  for (const auto& [name, input] : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
      throw InputError("the output file would replace {} ({}), which this run reads", input, name);
    }
  }
}

}  // namespace wsesim
