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

  std::unique_ptr<Simulation> open(const Program& program, const EngineOptions& options,
                                   bool is_recorded) override {
    if (!waveform_.wanted || !is_recorded) return open_systemc(program, options);
    waveform_.check_within(program.mesh(), "output.waveform");
    EngineOptions with_waveform = options;
    with_waveform.waveform_file = draft_.emplace(waveform_.file, waveform_kind(), ".vcd").path();
    with_waveform.waveform = waveform_.coverage.region;
    return open_systemc(program, with_waveform);
  }

  // SystemC ignores a write that fails. One more byte of ours fails too, if the disk or the limit is full.
  void save() override {
    if (draft_) draft_->put_in_place("\n");
  }

 private:
  Recording waveform_;
  std::optional<Draft> draft_;
};

}  // namespace

EngineType systemc_engine() {
  return {"systemc",
          "Clocked SystemC modules that carry every wavelet hop by hop. For small meshes, and waveforms.",
          [] { return std::make_unique<SystemcDriver>(); }};
}

}  // namespace wsesim
