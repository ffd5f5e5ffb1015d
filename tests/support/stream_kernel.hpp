// A tiny kernel for testing what runs kernels. PE (0, 0) sends words to PE (1, 0), or misbehaves on request.
#pragma once

#include <unistd.h>

#include <csignal>
#include <optional>

#include "sim/fast/engine.hpp"
#include "sim/run/registry.hpp"
#include "tests/support/programs.hpp"

namespace wsesim::testing {

class StreamKernel final : public Kernel {
 public:
  void declare(Parameters& p) override {
    p.integer("words", words_, {1, 100000}, "wavelets", "auto is 8.");
    p.choice("fault", fault_, {"none", "deadlock", "wrong", "crash", "hang"}, "How to misbehave.");
    p.path("file", file_, "An input that is never opened.");
    p.path("export", export_, "An output that is never written.");
  }

  Program load(const RunSettings& settings, Report& report) override {
    if (fault_ == "crash") {
      std::signal(SIGABRT, SIG_DFL);  // doctest would report it.
      std::abort();
    }
    while (fault_ == "hang") pause();
    words_ = words_.value_or(8);
    Program program(settings.machine);
    received_ = stream(program, kRed, {0, 0}, East, 1, *words_);
    if (fault_ == "deadlock") start_move(program.at({1, 0}), received_, receive(kRed));
    report.bounds = {{"latency", "", 5}, {"ramp", "PE (0, 0)", *words_}};
    return program;
  }

  void conclude(const RunSettings& settings, const Result& result, Report& report) override {
    if (!settings.numerics) return;
    Verification& verification = report.verification.emplace();
    const double expected = fault_ == "wrong" ? 0 : *words_;
    if (verification.compare(result.values({1, 0}, received_).back(), expected, 0.5))
      verification.worst = "the last word";
  }

 private:
  std::optional<int> words_;
  std::string fault_ = "none";
  std::string file_;
  std::string export_;
  Array<float> received_;
};

inline Registry stream_registry() {
  return {.kernels = {{"stream", "", [] { return std::make_unique<StreamKernel>(); }}},
          .engines = {plain_engine("fast", "", open_fast)}};
}

}  // namespace wsesim::testing
