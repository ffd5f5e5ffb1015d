#include "kernels/host_link/host_link.hpp"

#include <doctest/doctest.h>

#include "kernels/host_link/copy_program.hpp"
#include "sim/core/random.hpp"
#include "sim/fast/engine.hpp"
#include "sim/run/config/presets.hpp"

namespace wsesim::testing {
namespace {

const Simulator kFast = [](const Program& program, bool numerics) {
  return run_fast(program, {.threads = 1, .numerics = numerics});
};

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
  const Result result = kFast(in.program(), true);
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
  CHECK(HostLink(machine, kFast, false).transact(Way::In, {copy}).words == 400);
  copy.rows_share_a_stream = true;
  check_delivery(machine, copy);
  CHECK(HostLink(machine, kFast, false).transact(Way::In, {copy}).words == 200);
}

TEST_CASE("a stream runs at the rate of its busiest channel, after the cost of its transaction") {
  const Machine machine = machine_of("wse3", {4, 4}, 2);  // 7 Gb/s at 875 MHz is 4 cycles a word.
  const HostCopy copy = HostCopy::of_words(machine.mesh, [](Coord at) { return at.y < 2 ? 100 : 1000; });
  for (const Way way : {Way::In, Way::Out}) {
    const LinkTime time = HostLink(machine, kFast, true).transact(way, {copy});
    CHECK(time.words == 8800);
    CHECK(time.transaction_cycles == 175'000);
    CHECK(time.extrapolated_cycles == 0);
    CHECK(time.stream_cycles > 4 * 8000);
    CHECK(time.stream_cycles < 4 * 8000 + 2 * kBurstWords);
  }
}

TEST_CASE("a channel that is faster than the fabric is held to a wavelet a cycle") {
  Machine machine = machine_of("wse3", {2, 2}, 1);
  machine.host_link.channel_bits_per_second = 1e12;
  const HostCopy copy = HostCopy::of_words(machine.mesh, [](Coord) { return 1000; });
  CHECK(HostLink(machine, kFast, false).transact(Way::In, {copy}).stream_cycles > 4000);
}

TEST_CASE("an extrapolated stream is within 2% of one that is simulated in full") {
  for (const char* preset : {"wse2", "wse3"}) {
    for (const double rate : {7e9, 75e9}) {
      Machine machine = machine_of(preset, {6, 7}, 3);
      machine.host_link.channel_bits_per_second = rate;
      const HostCopy copy = uneven_copy(machine.mesh, 9000);
      for (const Way way : {Way::In, Way::Out}) {
        const LinkTime full = HostLink(machine, kFast, false).transact(way, {copy});
        const LinkTime shortened = HostLink(machine, kFast, true).transact(way, {copy});
        CHECK(full.extrapolated_cycles == 0);
        CHECK(shortened.extrapolated_cycles > shortened.stream_cycles / 2);
        CHECK(static_cast<double>(shortened.stream_cycles) / static_cast<double>(full.stream_cycles) ==
              doctest::Approx(1).epsilon(0.02).scale(0));
      }
    }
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
