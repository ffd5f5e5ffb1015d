// Payloads that are computed on demand.
#include <doctest/doctest.h>

#include "kernels/collectives/chain.hpp"
#include "sim/fast/engine.hpp"
#include "tests/support/programs.hpp"

namespace wsesim::testing {
namespace {

Task read_word_by_word(Pe& pe, Color color, Array<float> to) {
  for (int i = 0; i < to.size; ++i) {
    const float word = co_await pe.receive_word<float>(color);
    pe.store(to, i, word);
    pe.work({.loops = 1});
  }
}

// Puts 1, 2 and 3 into the ring, and then adds 10 to whatever comes round.
Task feed_ring(Pe& pe, Array<float> words, int turns) {
  co_await pe.move(send(kRed), words);
  co_await pe.add(send(kRed, 3 * turns), receive(kRed), 10.0F);
  co_await pe.move(words, receive(kRed));
}

}  // namespace

TEST_CASE("the end of a 1,000-PE forwarding chain reads it one word at a time, across threads") {
  constexpr int kPes = 1000;
  constexpr int kWords = 300;
  Program program(ideal(1, kPes));
  const Chain chain{Line::column(program.mesh(), 0), {kRed, kBlue}};
  chain.route(program);
  Array<float> data;
  for (int y = 0; y < kPes; ++y) {
    data = counting(program.at({0, y}), kWords);
    program.at({0, y}).start("chain", [&, y](Pe& pe) {
      return y + 1 < kPes ? chain.reduce(pe, y, data) : read_word_by_word(pe, chain.incoming(y), data);
    });
  }
  const Result one = run_fast(program, {.threads = 1});
  const Result two = run_fast(program, {.threads = 2});
  CHECK(one.pes == two.pes);
  CHECK(one.busy == two.busy);
  for (int i = 0; i < kWords; ++i) {
    CHECK(one.values({0, kPes - 1}, data)[i] == (i + 1) * (kPes - 1));
    CHECK(two.values({0, kPes - 1}, data)[i] == (i + 1) * (kPes - 1));
  }
  const Result without_numerics = run_fast(program, {.numerics = false});
  CHECK(without_numerics.pes == one.pes);
  CHECK(without_numerics.values({0, 0}, data).empty());
}

TEST_CASE("an operation can be fed its own output round a ring") {
  constexpr int kTurns = 50'000;
  Program program(ideal(1));
  program.at({0, 0}).route(kRed, Ramp, Ramp);
  const Array<float> words = counting(program.at({0, 0}), 3);
  program.at({0, 0}).start("ring", [=](Pe& pe) { return feed_ring(pe, words, kTurns); });
  const Result result = run_fast(program);
  for (int i = 0; i < 3; ++i) CHECK(result.values({0, 0}, words)[i] == i + 1 + 10 * kTurns);
  CHECK(result.cycles == 5 * (kTurns + 1) + 3);  // A word takes 1 + 2 + 2 cycles to come round.
}

}  // namespace wsesim::testing
