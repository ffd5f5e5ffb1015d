#include "tools/cli/csl_settings.hpp"

#include <cstdlib>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/run/config/setting_edits.hpp"
#include "sim/run/config/yaml.hpp"
#include "tools/cli/run_steps.hpp"

namespace wsesim {

CslSettings CslSettings::from_environment() {
  const char* text = std::getenv(kVariable);
  if (text == nullptr) return {"."};
  const Setting words = parse_yaml(text, kVariable);
  CslSettings settings{.folder = words.items.at(0).text, .output = words.items.at(1).text};
  for (std::size_t word = 2; word < words.items.size(); ++word)
    settings.overrides.push_back(words.items[word].text);
  return settings;
}

std::string CslSettings::as_text() const {
  Setting words = Setting::list({Setting::scalar(folder), Setting::scalar(output)});
  for (const std::string& assignment : overrides) words.items.push_back(Setting::scalar(assignment));
  return to_yaml(words);
}

Setting CslSettings::config_for(Setting kernel) const {
  Setting config = Setting::map();
  if (const Setting* arch = kernel.find("arch")) set_dotted(config, "machine.preset", *arch);
  kernel.set("type", Setting::scalar("csl"));
  config.set("kernel", std::move(kernel));
  for (const std::string& assignment : overrides) {
    if (assignment.starts_with("kernel") && !assignment.starts_with("kernel.profile"))
      throw InputError("--set {}: here it is cslc's flags that describe the kernel", printable(assignment));
    apply_override(config, assignment);
  }
  set_output_file(config, output);
  return config;
}

}  // namespace wsesim
