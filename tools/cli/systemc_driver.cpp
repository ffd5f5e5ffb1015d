#include "tools/cli/systemc_driver.hpp"

#include "sim/core/error.hpp"
#include "sim/run/output/file_kinds.hpp"
#include "sim/run/output/timeline_file.hpp"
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
    if (!waveform_.wanted) return run_systemc(program, options);
    waveform_.check_within(program.mesh(), "output.waveform");
    const Draft draft(waveform_.file, waveform_kind(), ".vcd");
    EngineOptions with_waveform = options;
    with_waveform.waveform_file = draft.path();
    with_waveform.waveform = waveform_.window;
    return run_and_save([&] { return run_systemc(program, with_waveform); }, [&] { draft.put_in_place(); });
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
