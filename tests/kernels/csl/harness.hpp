// Compiles CSL from strings, and runs its `main` on every PE.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernels/csl/compiled.hpp"
#include "sim/core/error.hpp"
#include "sim/fast/engine.hpp"

namespace wsesim::csl {

using Files = std::map<std::string, std::string>;

struct Target {
  Arch arch = Arch::Wse2;
  Machine machine;
};

// The files of the tests' own folder of that name.
Files files_in(const std::string& folder);
// `layout.csl` is the top file. `<probe>` shows the library's builtins, beside the standard library.
Options options_for(const Files& files, Arch arch = Arch::Wse2);
// A layout of one PE that runs `code`, whose `main` is exported.
Files on_one_pe(const std::string& code);
std::string compile_error(const Files& files, ExitCode code = ExitCode::BadInput);

struct Outcome {
  std::int64_t cycles = 0;
  std::vector<std::vector<std::byte>> memory;  // By PE.
  int blocked_pes = 0;                         // Those that never called probe.done().
  std::string waits;
  std::vector<Record> records;  // Of the first PE.
  std::vector<LineCycles> profile;
};

Outcome run_main(const Compiled& compiled, Engine engine = open_fast, int threads = 1);
Outcome run_on_one_pe(const std::string& code, const Machine& machine = {});

}  // namespace wsesim::csl
