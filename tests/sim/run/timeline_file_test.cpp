#include "sim/core/error.hpp"
#include "sim/run/config/yaml.hpp"
#include "sim/run/run.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/stream_kernel.hpp"

namespace wsesim::testing {
namespace {

struct WithTimeline : ScratchFolder {
  void run(const char* change) const {
    Setting config = load_yaml(write(
        "a.yaml", "machine: {mesh: [2, 1]}\nkernel: {type: stream}\noutput: {timeline: {file: a.json}}"));
    apply_override(config, change);
    run_config(config, stream_registry());
  }
  bool file_has(const std::string& text) const { return read("a.json").find(text) != std::string::npos; }
};

TEST_CASE_FIXTURE(WithTimeline, "the timeline's file holds the chosen PEs") {
  run("output.timeline.origin=[1, 0]");
  CHECK(file_has("PE (1, 0)"));
  CHECK(file_has("move 8 from colour 0"));
  CHECK(file_has("input wait"));
  CHECK(!file_has("PE (0, 0)"));
}

TEST_CASE_FIXTURE(WithTimeline, "it is written after a deadlock too") {
  CHECK_THROWS_AS(run("kernel.fault=deadlock"), DeadlockError);
  CHECK(file_has("move 8 from colour 0 (unfinished)"));
}

TEST_CASE_FIXTURE(WithTimeline, "a timeline needs a file, and a rectangle in the mesh") {
  check_error<InputError>([&] { run("output.timeline={cycles: 5}"); }, {"output.timeline.file", "required"});
  check_error<InputError>([&] { run("output.timeline.origin=[2, 0]"); },
                          {"PE (2, 0) is outside the 2 x 1 mesh"});
}

TEST_CASE("a task's name stays text in the timeline's file") {
  Program program(ideal(1));
  program.at({0, 0}).start("say \"hi\"\n", [](Pe&) -> Task { co_return; });
  Timeline timeline({}, program.mesh());
  run_fast(program, {.timeline = &timeline});
  CHECK(to_chrome_trace(timeline, program).find(R"("name": "say \"hi\"\n")") != std::string::npos);
}

}  // namespace
}  // namespace wsesim::testing
