#pragma once

#include "sim/core/error.hpp"
#include "sim/fast/engine.hpp"
#include "sim/systemc/engine.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/programs.hpp"

namespace wsesim::testing {

// A task that gets `values` as arguments, which is safer for a coroutine than capturing them.
template <class Body, class... Values>
TaskFactory given(Body body, Values... values) {
  return [=](Pe& pe) { return body(pe, values...); };
}

// Without SystemC, that is the fast engine alone.
inline void on_each_engine(const std::function<void(Engine)>& test) {
  for (const Engine engine : {open_fast, open_systemc}) {
    if (engine == open_systemc && !has_systemc()) continue;
    INFO("engine: ", std::string(engine == open_fast ? "fast" : "systemc"));
    test(engine);
  }
}

// Checks that each engine stops the program as a broken one, with a message that holds all of `parts`.
template <class E = Error>
void check_fails(const Program& program, std::initializer_list<std::string> parts,
                 const EngineOptions& options = {}, ExitCode code = ExitCode::Program) {
  on_each_engine([&](Engine engine) {
    check_error<E>(
        [&] {
          try {
            run_to_end(engine, program, options);
          } catch (const Error& error) {
            CHECK(error.code() == code);
            throw;
          }
        },
        parts);
  });
}

}  // namespace wsesim::testing
