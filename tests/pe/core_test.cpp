#include "pe/core.hpp"

#include <doctest/doctest.h>

namespace wsesim::testing {
namespace {

constexpr Color kColor{0};
constexpr Buffer kValues{.size = 8};

// Prices far enough apart that a sum shows what went into it.
struct Bench {
  Machine machine{
      .costs = {.descriptor_load_cycles = 100, .vector_start_cycles = 1000, .async_start_cycles = 10000}};
  SimulationContext context{machine};
  PeImage image{.arrays = {{"values", kValues}}};

  // The debt that a task runs up before its first effect.
  std::int64_t first_debt(Task (*body)(Pe&)) {
    image.tasks = {{.name = "task", .factory = body, .starts_active = true}};
    CoreGroup group(context);
    return Core(group, image, {}).next(Cycle{0}).cycles;
  }
};

TEST_CASE_FIXTURE(Bench, "set-up is the start, a load for each vector, and the hand-over to a microthread") {
  CHECK(first_debt([](Pe& pe) -> Task { co_await pe.add(kValues, kValues, 1.0F); }) == 1204);
  CHECK(first_debt([](Pe& pe) -> Task { co_await pe.add(kValues, kValues, 1.0F, Descriptors::Kept); }) ==
        1004);
  CHECK(first_debt([](Pe& pe) -> Task { co_await pe.move(send(kColor), kValues); }) == 1200);
  CHECK(first_debt([](Pe& pe) -> Task { co_await pe.move(send(kColor), kValues).async(); }) == 11200);
}

TEST_CASE_FIXTURE(Bench, "what a send's elements need beyond one step a wavelet joins its set-up") {
  CHECK(first_debt([](Pe& pe) -> Task { co_await pe.divide(send(kColor), kValues, 3.0F); }) == 1200 + 8 * 19);
}

TEST_CASE_FIXTURE(Bench,
                  "an operation like the one before it still pays for its own banks, length and stride") {
  machine.costs = {};
  CHECK(first_debt([](Pe& pe) -> Task {
          co_await pe.fma(kValues.slice(0, 2), kValues.slice(0, 2), kValues.slice(2, 2), 2);  // 2 cycles
          co_await pe.fma(kValues.slice(0, 2), kValues.slice(0, 2), kValues.slice(4, 2), 2);  // One bank: 4
          co_await pe.fma(kValues.slice(0, 3), kValues.slice(0, 3), kValues.slice(3, 3), 2);  // 3
          co_await pe.move(kValues.slice(0, 2), kValues.slice(2, 2));                         // 1
          co_await pe.move(kValues.slice(0, 2), kValues.strided(2, 2, 4));                    // 2
        }) == 12);
}

TEST_CASE_FIXTURE(Bench, "an operation like the one before it uses its own operands, constant and factor") {
  const auto body = [](Pe& pe) -> Task {
    co_await pe.move(kValues.slice(0, 4), 1.0F);
    co_await pe.move(kValues.slice(4, 4), 2.0F);
    co_await pe.fma(kValues.slice(0, 2), kValues.slice(0, 2), kValues.slice(4, 2), 10);
    co_await pe.fma(kValues.slice(2, 2), kValues.slice(2, 2), kValues.slice(0, 2), 100);
  };
  image.tasks = {{.name = "task", .factory = body, .starts_active = true}};
  CoreGroup group(context);
  Core core(group, image, {});
  core.next(Cycle{0});
  CHECK(std::ranges::equal(core.sram().values<float>(kValues),
                           std::array<float, 8>{21, 21, 2101, 2101, 2, 2, 2, 2}));
}

TEST_CASE_FIXTURE(Bench, "scalar work is priced by kind") {
  machine.costs.task_switch_cycles = 1000;
  CHECK(first_debt([](Pe& pe) -> Task {
          pe.work({.loads = 2, .floats = 1, .taken_branches = 1, .loops = 1}, 10);
          co_return;
        }) == 1000 + 10 * (2 + 2 + 6 + 9));
}

TEST_CASE_FIXTURE(Bench, "high-priority tasks go first, and then the one defined first") {
  std::string order;
  for (const char* name : {"a", "B", "c", "D"}) {
    const auto note = [&order, name](Pe&) {
      order += name;
      return []() -> Task { co_return; }();
    };
    image.tasks.push_back({name, note, *name < 'a' ? Priority::High : Priority::Low, true});
  }
  CoreGroup group(context);
  CHECK(Core(group, image, {}).next(Cycle{0}).kind == Request::Kind::Idle);
  CHECK(order == "BDac");
}

}  // namespace
}  // namespace wsesim::testing
