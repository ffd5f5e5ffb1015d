#include "tests/sim/failures.hpp"

namespace wsesim::testing {
namespace {

std::string text_of(const Timeline& timeline, Coord at) {
  constexpr std::array kNames{"task", "operation", "input", "output"};
  std::string text;
  for (const Span& span : timeline.spans(at)) {
    text += fmt::format("{} {}-{}; ", kNames[static_cast<int>(span.kind)], span.begin,
                        span.end == kNever ? "" : fmt::format("{}", span.end));
  }
  return text;
}

Timeline timeline_of(const Program& program, const Coverage& coverage) {
  Timeline timeline(coverage, program.mesh());
  run_fast(program, {.timeline = &timeline});
  return timeline;
}

TEST_CASE("the timeline shows a receiver waiting for its first word") {
  Program program(ideal(2));
  stream(program, kRed, {0, 0}, East, 1, 3);
  const Timeline timeline = timeline_of(program, {});
  CHECK(text_of(timeline, {0, 0}) == "task 0-3; operation 0-3; ");
  CHECK(text_of(timeline, {1, 0}) == "input 0-6; task 0-9; operation 0-9; ");
}

TEST_CASE("the timeline keeps only what its region and cycles overlap") {
  Program program(ideal(2));
  stream(program, kRed, {0, 0}, East, 1, 3, 2);
  CHECK(timeline_of(program, {{{1, 0}, {4, 4}}}).pes().size() == 1);
  const Timeline timeline = timeline_of(program, {.first = Cycle{3}, .end = Cycle{5}});
  CHECK(text_of(timeline, {0, 0}) == "");
  CHECK(text_of(timeline, {1, 0}) == "task 0-9; operation 2-9; input 3-5; ");
}

TEST_CASE("an operation on memory lies after the work before it") {
  Program program(ideal(1));
  start_move(program.at({0, 0}), counting(program.at({0, 0}), 8), 0.0F, 10);
  CHECK(text_of(timeline_of(program, {}), {0, 0}) == "task 0-14; operation 10-14; ");
}

TEST_CASE("a deadlock leaves the timeline with what was stuck") {
  Program program(ideal(1));
  program.at({0, 0}).route(kRed, Ramp, Ramp);
  start_move(program.at({0, 0}), counting(program.at({0, 0}), 1), receive(kRed), 4);
  for (const Engine engine : {open_fast, has_systemc() ? open_systemc : open_fast}) {
    Timeline timeline({}, program.mesh());
    CHECK_THROWS_AS(run_to_end(engine, program, {.timeline = &timeline}), DeadlockError);
    CHECK(text_of(timeline, {0, 0}).find("operation 4-; ") != std::string::npos);
  }
}

}  // namespace
}  // namespace wsesim::testing
