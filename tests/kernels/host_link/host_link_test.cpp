#include "kernels/host_link/host_link.hpp"

#include <doctest/doctest.h>

#include "kernels/host_link/copy_program.hpp"
#include "sim/core/random.hpp"
#include "sim/fast/engine.hpp"
#include "sim/run/config/presets.hpp"

namespace wsesim::testing {
namespace {

Ledger transact(const Machine& machine, Way way, const HostCopy& copy, bool extrapolate,
                std::int64_t* words = nullptr) {
  Host host({machine}, [](const Program& program, bool) {
    return open_fast(program, {.threads = 1, .numerics = false});
  });
  HostLink link(host, extrapolate);
  link.transact(way, {copy});
  link.report();
  const auto figure = std::ranges::find(
      host.report().figures, way == Way::In ? "host_link.in_words" : "host_link.out_words", &Figure::key);
  if (words != nullptr) *words = std::get<std::int64_t>(figure->value);
  return host.ledger();
}

std::int64_t words_of(const Machine& machine, Way way, const HostCopy& copy) {
  std::int64_t words = 0;
  transact(machine, way, copy, true, &words);
  return words;
}

std::int64_t stream_cycles(const Ledger& ledger) { return ledger.cycles() - ledger.cycles(Basis::Assumed); }

Machine machine_of(const char* preset, Mesh mesh, int channels) {
  Machine machine = load_preset(preset);
  machine.mesh = mesh;
  machine.host_link.channels = channels;
  return machine;
}

// A third of the PEs have nothing.
HostCopy uneven_copy(Mesh mesh, std::uint64_t most_words) {
  Random random(7);
  return HostCopy::of_words(mesh, [&](Coord) {
    return static_cast<std::int64_t>(random.below(3) == 0 ? 0 : random.below(most_words));
  });
}

void check_delivery(const Machine& machine, const HostCopy& copy) {
  const CopyProgram in(machine, Way::In, copy, 0);
  const Result result = run_fast(in.program(), {.threads = 1});
  for (const Channel& channel : channels_of(copy, machine.host_link)) {
    for (std::size_t index = 0; index < channel.rows.size() * copy.mesh.width; ++index) {
      const auto [x, row] = copy.mesh.coord(index);
      const Coord at{x, channel.first_row + row};
      const Words part = copy.parts[copy.mesh.index(at)];
      if (part.count == 0) continue;
      const std::span<const float> words = result.values(CopyProgram::framed(at), in.words_at(at));
      CHECK(words.front() == static_cast<float>(channel.rows[row].first + part.first));
      CHECK(words.back() == static_cast<float>(channel.rows[row].first + part.end() - 1));
    }
  }
}

}  // namespace

TEST_CASE("each PE receives its own stretch of its channel's stream") {
  for (const char* preset : {"wse2", "wse3"}) {
    const Machine machine = machine_of(preset, {5, 7}, 3);
    check_delivery(machine, uneven_copy(machine.mesh, 300));
  }
}

TEST_CASE("words that PEs or rows share cross the link once") {
  const Machine machine = machine_of("wse3", {3, 4}, 2);
  HostCopy copy{machine.mesh};
  for (int y = 0; y < 4; ++y) copy.parts.insert(copy.parts.end(), {{0, 60}, {40, 60}, {0, 100}});
  check_delivery(machine, copy);
  CHECK(words_of(machine, Way::In, copy) == 400);
  copy.rows_share_a_stream = true;
  check_delivery(machine, copy);
  CHECK(words_of(machine, Way::In, copy) == 200);
}

TEST_CASE("a stream runs at the rate of its busiest channel, after the cost of its transaction") {
  const Machine machine = machine_of("wse3", {4, 4}, 2);  // 7 Gb/s at 875 MHz is 4 cycles a word.
  const HostCopy copy = HostCopy::of_words(machine.mesh, [](Coord at) { return at.y < 2 ? 100 : 1000; });
  for (const Way way : {Way::In, Way::Out}) {
    const Ledger time = transact(machine, way, copy, true);
    CHECK(words_of(machine, way, copy) == 8800);
    CHECK(time.cycles(Basis::Assumed) == 175'000);
    CHECK(time.cycles(Basis::Extrapolated) == 0);
    CHECK(stream_cycles(time) > 4 * 8000);
    CHECK(stream_cycles(time) < 4 * 8000 + 2 * kBurstWords);
  }
}

TEST_CASE("a channel that is faster than the fabric is held to a wavelet a cycle") {
  Machine machine = machine_of("wse3", {2, 2}, 1);
  machine.host_link.channel_bits_per_second = 1e12;
  const HostCopy copy = HostCopy::of_words(machine.mesh, [](Coord) { return 1000; });
  CHECK(stream_cycles(transact(machine, Way::In, copy, false)) > 4000);
}

TEST_CASE("an extrapolated stream is within 2% of one that is simulated in full") {
  for (const char* preset : {"wse2", "wse3"}) {
    for (const double rate : {7e9, 75e9}) {
      Machine machine = machine_of(preset, {6, 7}, 3);
      machine.host_link.channel_bits_per_second = rate;
      const HostCopy copy = uneven_copy(machine.mesh, 9000);
      for (const Way way : {Way::In, Way::Out}) {
        const Ledger full = transact(machine, way, copy, false);
        const Ledger shortened = transact(machine, way, copy, true);
        CHECK(full.cycles(Basis::Extrapolated) == 0);
        CHECK(shortened.cycles(Basis::Extrapolated) > stream_cycles(shortened) / 2);
        CHECK(static_cast<double>(stream_cycles(shortened)) / static_cast<double>(stream_cycles(full)) ==
              doctest::Approx(1).epsilon(0.02).scale(0));
      }
    }
  }
}

TEST_CASE("the hops that are charged are those of the whole copy on the engine") {
  const Machine machine = machine_of("wse3", {6, 7}, 3);
  HostCopy copy = uneven_copy(machine.mesh, 9000);
  for (const auto& [way, is_shared] : {std::pair{Way::In, false}, {Way::Out, false}, {Way::In, true}}) {
    copy.rows_share_a_stream = is_shared;
    const CopyProgram whole(machine, way, copy, 0);
    CHECK(transact(machine, way, copy, true).counts()->of[Counts::Hops] ==
          run_fast(whole.program(), {.threads = 1, .numerics = false}).wavelet_hops());
  }
}

TEST_CASE("a 16-bit value takes a whole word, unless the link packs them") {
  Machine machine = load_preset("wse3");
  CHECK(link_words(machine, Type::F16, 5) == 5);
  machine.host_link.packs_16_bit_values = true;
  CHECK(link_words(machine, Type::F16, 5) == 3);
  CHECK(link_words(machine, Type::F32, 5) == 5);
}

}  // namespace wsesim::testing
