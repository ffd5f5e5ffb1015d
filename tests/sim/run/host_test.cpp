#include "sim/run/host.hpp"

#include "sim/core/error.hpp"
#include "sim/run/config/yaml.hpp"
#include "sim/run/output/figures.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/stream_kernel.hpp"

namespace wsesim::testing {
namespace {

Task send_ten(Pe& pe, PhaseId phase) {
  co_await pe.enter(phase);
  co_await pe.move(send(Color{0}, 10), 1.0F);
}
Task add_ten(Pe& pe, Array<float> sums) { co_await pe.add(sums, sums, receive(Color{0})); }

// PE (0, 0) sends ten words to PE (1, 0), at the start and whenever task 0 of both is activated.
class Scripted final : public Kernel {
 public:
  explicit Scripted(std::function<void(Host&)> script) : script_(std::move(script)) {}
  void declare(Parameters& /*p*/) override {}
  Program load(const RunSettings& settings, Report& /*report*/) override {
    return program_on(settings.machine);
  }
  void run(Host& host) override { script_(host); }

  static Program program_on(const Machine& machine) {
    Program program(machine);
    route_straight(program, Color{0}, {0, 0}, East, 1);
    program.at({0, 0}).start("send", [phase = program.phase("a.b")](Pe& pe) { return send_ten(pe, phase); });
    const Array<float> sums = program.at({1, 0}).allocate<float>("sums", 10);
    program.at({1, 0}).start("add", [sums](Pe& pe) { return add_ten(pe, sums); });
    return program;
  }

 private:
  std::function<void(Host&)> script_;
};

Run run_script(const std::function<void(Host&)>& script) {
  return run_config(parse_yaml("machine: {mesh: [2, 1]}\nkernel: {type: scripted}", "a.yaml"),
                    {{{"scripted", "", [&] { return std::make_unique<Scripted>(script); }}},
                     {plain_engine("fast", "", open_fast)}});
}

Figure::Value value_of(const Run& run, const std::string& key) {
  const std::vector<Figure> figures = run_figures(run);
  const auto found = std::ranges::find(figures, key, &Figure::key);
  REQUIRE_MESSAGE(found != figures.end(), key);
  return found->value;
}

std::int64_t count_in(const Run& run, const std::string& key) {
  return std::get<std::int64_t>(value_of(run, key));
}

std::int64_t cycles_of_one() {
  return run_script([](Host& host) { host.run("one"); }).cycles();
}

TEST_CASE("the totals and each PE's counters are those of all the programs that were charged") {
  const Run run = run_script([](Host& host) {
    host.run("a window");
    host.trial();
    host.load(Scripted::program_on(host.settings().machine));
    host.run("a window");
  });
  CHECK(run.cycles() == 2 * cycles_of_one());
  CHECK(run.host().ledger().charges().size() == 1);
  CHECK(count_in(run, "wavelet_hops") == 20);
  CHECK(count_in(run, "activity.float_operations") == 20);
  CHECK(count_in(run, "busiest_link.wavelets") == 20);
  CHECK(count_in(run, "simulated_cycles") == run.cycles());
}

TEST_CASE("a repeated program counts each time, though it is simulated once") {
  const Run run = run_script([](Host& host) {
    host.trial();
    host.accept("a window", Basis::Simulated, 3);
  });
  CHECK(count_in(run, "cycles_by_basis.simulated") == cycles_of_one());
  CHECK(count_in(run, "cycles_by_basis.repeated") == 2 * cycles_of_one());
  CHECK(count_in(run, "wavelet_hops") == 30);
  CHECK(value_of(run, "busiest_link.wavelets").index() == 0);
}

TEST_CASE("a charge with no counts makes the totals null") {
  const Run run = run_script([](Host& host) {
    host.run("one");
    host.charge({"a guess", Basis::Assumed, 1000});
  });
  CHECK(run.cycles() == cycles_of_one() + 1000);
  for (const char* key :
       {"wavelet_hops", "share.idle", "activity.float_operations", "energy_estimate.joules"})
    CHECK_MESSAGE(value_of(run, key).index() == 0, key);
  CHECK(std::get<std::string>(value_of(run, "ledger"))
            .ends_with(R"({"what":"a guess","basis":"assumed","cycles":1000}])"));
}

TEST_CASE("the phases add up to the cycles, and their names keep their dots in JSON") {
  const Run run = run_script([](Host& host) {
    host.run("one");
    host.charge({"copying", Basis::Assumed, 1000, Counts{}, true});
  });
  double sum = 0;
  for (const PhaseCycles& phase : run.host().ledger().phases()) sum += phase.cycles;
  CHECK(sum == doctest::Approx(run.cycles()));
  CHECK(std::get<double>(value_of(run, "phases.host link")) == 1000);
  CHECK(to_json(run_figures(run)).find(R"("a.b": )") != std::string::npos);
}

TEST_CASE("a simulation that pauses is charged once, when it finishes") {
  const Run run = run_script([](Host& host) {
    Simulation& mesh = host.open();
    CHECK(host.advance().cycles == cycles_of_one());
    CHECK(host.ledger().cycles() == 0);
    for (const int x : {0, 1}) mesh.activate({x, 0}, TaskId{0});
    host.finish("two rounds");
  });
  CHECK(run.cycles() >= 2 * cycles_of_one());
  CHECK(count_in(run, "wavelet_hops") == 20);
}

TEST_CASE("cycles cannot be lost by leaving a simulation open") {
  check_error<ProgramError>([] { run_script([](Host& host) { host.open(); }); }, {"left a simulation open"});
  check_error<ProgramError>([] { run_script([](Host& host) { host.advance(); }); }, {"no simulation open"});
}

TEST_CASE("a kernel's figure cannot take the place of another") {
  const Run run = run_script([](Host& host) {
    host.run("one");
    host.report().figures.insert(host.report().figures.end(), {{"cycles", 7}, {"share", 8}});
  });
  CHECK(count_in(run, "cycles") == cycles_of_one());
  CHECK(count_in(run, "own_cycles") == 7);
  CHECK(count_in(run, "own_share") == 8);
}

TEST_CASE("a reference that is not a number verifies nothing") {
  const Run run = run_script([](Host& host) {
    host.run("one");
    Verification& check = host.report().verification.emplace();
    check.compare(1, 1, 0);
    check.compare(1, std::nan(""), 0);
  });
  CHECK_FALSE(std::get<bool>(value_of(run, "verified")));
  CHECK(count_in(run, "verification.unchecked") == 1);
  CHECK(value_of(run, "max_error").index() == 0);
}

}  // namespace
}  // namespace wsesim::testing
