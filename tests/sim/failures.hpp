#pragma once

#include "sim/core/error.hpp"
#include "sim/fast/engine.hpp"
#include "sim/systemc/engine.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/programs.hpp"

namespace wsesim::testing {

// Checks that each engine stops the program as a broken one, with a message that holds all of `parts`.
template <class E = Error>
void check_fails(const Program& program, std::initializer_list<std::string> parts,
                 const EngineOptions& options = {}) {
  for (const Engine engine : {run_fast, run_systemc}) {
    if (engine == run_systemc && !has_systemc()) continue;
    INFO("engine: ", std::string(engine == run_fast ? "fast" : "systemc"));
    check_error<E>(
        [&] {
          try {
            engine(program, options);
          } catch (const Error& error) {
            CHECK(error.code() == ExitCode::Program);
            throw;
          }
        },
        parts);
  }
}

}  // namespace wsesim::testing
