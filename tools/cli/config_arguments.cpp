#include "tools/cli/config_arguments.hpp"

#include "sim/core/embedded_file.hpp"
#include "sim/run/config/yaml.hpp"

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

}  // namespace wsesim
