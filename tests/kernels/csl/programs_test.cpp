// The programs in language/ and fabric/ check themselves with @assert, and end with probe.done().
#include <doctest/doctest.h>

#include "sim/run/config/presets.hpp"
#include "sim/systemc/engine.hpp"
#include "tests/kernels/csl/harness.hpp"

namespace wsesim::csl {
namespace {

// A name that ends in a generation's runs only on that one.
void check_everywhere(const std::string& name, const Files& files, const std::string& top) {
  for (const auto& [preset, arch] :
       {std::pair<std::string, Arch>("wse2", Arch::Wse2), {"wse3", Arch::Wse3}}) {
    if (name.find("wse") != std::string::npos && name.find(preset) == std::string::npos) continue;
    SUBCASE((name + " on " + preset).c_str()) {
      Options options = options_for(files, arch);
      options.file = top;
      const Compiled compiled(options, load_preset(preset));
      CHECK(compiled.warnings().empty());
      const Outcome fast = run_main(compiled);
      CHECK_MESSAGE(fast.blocked_pes == 0, fast.waits);
      std::vector others{run_main(compiled, open_fast, 3)};
      if (has_systemc()) others.push_back(run_main(compiled, open_systemc));
      for (const Outcome& other : others) {
        CHECK(other.cycles == fast.cycles);
        CHECK(other.memory == fast.memory);
        REQUIRE(other.profile.size() == fast.profile.size());
        for (std::size_t line = 0; line < fast.profile.size(); ++line)
          CHECK(other.profile[line].waiting == fast.profile[line].waiting);
      }
    }
  }
}

}  // namespace

TEST_CASE("programs of one PE pass their own checks, alike on both engines") {
  const Files modules = files_in("language");
  for (const auto& [name, text] : modules) {
    if (name.starts_with("module_")) continue;
    Files files = on_one_pe(text);
    files.insert(modules.begin(), modules.end());
    check_everywhere(name, files, "layout.csl");
  }
}

TEST_CASE("programs on the fabric pass their own checks, alike on both engines and any threads") {
  const Files files = files_in("fabric");
  for (const auto& [name, text] : files) {
    if (!name.starts_with("module_")) check_everywhere(name, files, name);
  }
}

}  // namespace wsesim::csl
