#include "tools/cli/systemc_driver.hpp"

#include "sim/core/error.hpp"
#include "sim/run/timeline_file.hpp"
#include "sim/systemc/engine.hpp"

namespace wsesim {
namespace {

class SystemcDriver final : public EngineDriver {
 public:
  void declare_output(Parameters& p) override {
    p.optional_group("waveform", waveform_.wanted, [&] {
      waveform_.declare_rectangle(p, "The VCD file to write, with the signals of a rectangle of PEs.");
      p.require(waveform_.file.ends_with(".vcd"), "file", "must end in .vcd");
    });
  }

  Result run(const Program& program, const EngineOptions& options, Report& /*report*/) override {
    waveform_.check_within(program.mesh(), "output.waveform");
    EngineOptions with_waveform = options;
    with_waveform.waveform_file = waveform_.file;
    with_waveform.waveform = waveform_.window;
    return run_systemc(program, with_waveform);
  }

 private:
  Recording waveform_;
};

}  // namespace

EngineType systemc_engine() {
  return {"systemc",
          "Clocked SystemC modules that carry every wavelet hop by hop. For small meshes, and waveforms.",
          [] { return std::make_unique<SystemcDriver>(); }};
}

}  // namespace wsesim
