#include "kernels/host_link/copy_program.hpp"

#include <cmath>
#include <numeric>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/resources.hpp"

namespace wsesim {
namespace {

Machine with_frame(Machine machine) {
  machine.mesh.width += 2 * kFrameColumns;
  machine.wafer = machine.mesh;
  return machine;
}

int as_length(std::int64_t words) {
  if (words > std::numeric_limits<int>::max() / 4) {
    throw FitError(
        "a channel of the host link cannot simulate {} words one by one. kernel.extrapolate: true would fit",
        with_commas(words));
  }
  return static_cast<int>(words);
}

// One past the last part that has words.
int reach_of(std::span<const Words> parts) {
  int reach = static_cast<int>(parts.size());
  while (reach > 0 && parts[reach - 1].count == 0) --reach;
  return reach;
}

Task move_once(Pe& pe, Operand to, Operand from) { co_await pe.move(to, from); }

void start_move(PeBuilder pe, Operand to, Operand from) {
  pe.start("copy", [=](Pe& self) { return move_once(self, to, from); });
}

struct Pace {
  Way way;
  double cycles_a_word;
};

Task wait_until(Pe& pe, double moment) {
  const std::int64_t now = count_of(co_await pe.read_timer());
  pe.spin(std::max<std::int64_t>(0, std::llround(moment) - now));
}

// A burst crosses the host's side of the link while its neighbour in the stream crosses the ramp.
Task run_channel(Pe& pe, Pace pace, Color color, Buffer stream, Array<std::uint32_t> burst_starts) {
  double link_is_free = 0;
  for (int first = 0; first < stream.size; first += kBurstWords) {
    const int words = std::min(kBurstWords, stream.size - first);
    const double crossing = words * pace.cycles_a_word;
    const std::int64_t start = count_of(co_await pe.read_timer());
    pe.store(burst_starts, first / kBurstWords, static_cast<std::uint32_t>(start));
    if (pace.way == Way::In) {
      link_is_free += crossing;
      co_await wait_until(pe, link_is_free);
      co_await pe.move(send(color), stream.slice(first, words));
    } else {
      co_await pe.move(stream.slice(first, words), receive(color));
      const auto arrival = static_cast<double>(count_of(co_await pe.read_timer()));
      co_await wait_until(pe, link_is_free);
      link_is_free = std::max(link_is_free, arrival) + crossing;
    }
  }
  co_await wait_until(pe, link_is_free);
}

}  // namespace

std::array<Color, 2> copy_colors(const FabricDescription& fabric) {
  const std::vector<Color> colors = colors_with_switches(fabric);
  if (colors.size() >= 2 && fabric.filters > 0) return {colors[0], colors[1]};
  throw FitError(
      "with run.data: host, the copies need a filter and 2 colours with switches, but the machine has {} and "
      "{}. See machine.fabric.filters and machine.fabric.switch_colors",
      fabric.filters, colors.size());
}

std::vector<Channel> channels_of(const HostCopy& copy, const HostLinkDescription& link) {
  const int count = std::min(link.channels, copy.mesh.height);
  std::vector<Channel> channels(count);
  for (int y = 0; y < copy.mesh.height; ++y) {
    Channel& channel = channels[y * count / copy.mesh.height];
    if (channel.rows.empty()) channel.first_row = y;
    channel.rows.push_back({copy.rows_share_a_stream ? 0 : channel.words, copy.row_words(y)});
    channel.words = std::max(channel.words, channel.rows.back().end());
  }
  return channels;
}

// On the way in, a stream runs to the last PE that takes any of it. On the way out, a word goes only its own
// way.
std::int64_t hops_of(Way way, const HostCopy& copy, const HostLinkDescription& link) {
  const int width = copy.mesh.width;
  std::int64_t hops = 0;
  for (const Channel& channel : channels_of(copy, link)) {
    if (way == Way::In) hops += channel.words * reach_of(channel.rows);
    for (int row = 0; row < std::ssize(channel.rows); ++row) {
      const std::span parts(&copy.parts[copy.mesh.index({0, channel.first_row + row})], width);
      hops += channel.rows[row].count * (way == Way::In ? reach_of(parts) : row + 1);
      for (int x = 0; x < width && way == Way::Out; ++x) hops += parts[x].count * (width - x);
    }
  }
  return hops;
}

CopyProgram::CopyProgram(const Machine& machine, Way way, const HostCopy& copy, std::int64_t dropped)
    : way_(way),
      program_(with_frame(machine)),
      along_column_(copy_colors(machine.fabric)[0]),
      along_row_(copy_colors(machine.fabric)[1]) {
  const int outer = way == Way::In ? 0 : program_.mesh().width - 1;
  const Direction inward = way == Way::In ? East : West;
  for (const Channel& channel : channels_of(copy, machine.host_link)) {
    if (channel.words <= dropped) continue;
    const Coord mouth{outer, channel.first_row};
    add_channel(mouth, as_length(channel.words - dropped));

    std::vector<Words> rows;
    for (const Words row : channel.rows) rows.push_back(row.after(dropped));
    const Line column{neighbor(mouth, inward), South, reach_of(rows)};
    if (way == Way::In) {
      deal(column, West, along_column_, rows, channel.words - dropped);
    } else {
      collect(column, East, along_column_, rows);
    }
    for (int index = 0; index < column.length; ++index) {
      if (rows[index].count == 0) continue;
      const int y = channel.first_row + index;
      std::vector<Words> parts;
      for (int x = 0; x < copy.mesh.width; ++x)
        parts.push_back(
            copy.parts[copy.mesh.index({x, y})].after(channel.rows[index].count - rows[index].count));
      add_row(y, static_cast<int>(rows[index].count), parts, index + 1 < column.length);
    }
  }
}

void CopyProgram::add_channel(Coord at, int words) {
  PeBuilder pe = program_.at(at);
  pe.route(along_column_, way_ == Way::In ? Ramp : West, way_ == Way::In ? East : Ramp);
  const auto number = [](Coord, std::span<float> values) { std::iota(values.begin(), values.end(), 0.0F); };
  const Buffer stream = pe.allocate_on_host("stream", Type::F32, words, Contents::generated<float>(number));
  const Array<std::uint32_t> starts{
      pe.allocate_on_host("burst starts", Type::U32, divide_up(words, kBurstWords))};
  const Pace pace{way_, link_cycles_a_word(program_.machine())};
  pe.start("channel",
           [=, color = along_column_](Pe& self) { return run_channel(self, pace, color, stream, starts); });
  if (words <= most_words_) return;
  most_words_ = words;
  longest_channel_ = at;
  burst_starts_ = starts;
}

// The PEs' words stand for arrays of the kernel's own program, which accounts for their SRAM.
void CopyProgram::add_row(int y, int words, const std::vector<Words>& parts, bool hands_on) {
  const int width = static_cast<int>(parts.size());
  std::vector<Words> outward = parts;
  if (way_ == Way::Out) std::ranges::reverse(outward);
  const Line line{framed({way_ == Way::In ? 0 : width - 1, y}), way_ == Way::In ? East : West,
                  reach_of(outward)};

  PeBuilder corner = program_.at(line.at(-1));
  if (way_ == Way::In) {
    corner.route(along_row_, Ramp, East);
    start_move(corner, send(along_row_, words), receive(along_column_));
    deal(line, West, along_row_, outward, words);
  } else {
    corner.route(along_row_, West, Ramp);
    start_move(corner, send(along_column_, words).then_advance(hands_on), receive(along_row_));
    collect(line, East, along_row_, outward);
  }
  for (int position = 0; position < line.length; ++position) {
    if (outward[position].count == 0) continue;
    PeBuilder pe = program_.at(line.at(position));
    const Buffer own = pe.allocate_on_host("words", Type::F32, outward[position].count);
    if (way_ == Way::In) {
      start_move(pe, own, receive(along_row_));
    } else {
      start_move(pe, send(along_row_).then_advance(position + 1 < line.length), own);
    }
  }
}

// A stream of `words` enters the line's first router from `input`, and each PE takes its part.
void CopyProgram::deal(Line line, Direction input, Color color, const std::vector<Words>& parts,
                       std::int64_t words) {
  for (int position = 0; position < line.length; ++position) {
    const Words part = parts[position];
    Route route{position == 0 ? input : line.backward()};
    if (position + 1 < line.length) route.outputs |= line.forward;
    if (part.count > 0) route.outputs |= Ramp;
    const Filter filter =
        part.count > 0 ? Filter::counter(words, part.count, (words - part.first) % words) : Filter{};
    program_.at(line.at(position)).route(color, {.positions = {route}, .filter = filter});
  }
}

// The parts leave the line's first router by `output`, the nearest first.
void CopyProgram::collect(Line line, Direction output, Color color, const std::vector<Words>& parts) {
  for (int position = 0; position < line.length; ++position) {
    const Direction onward = position == 0 ? output : line.backward();
    Routing routing;
    if (parts[position].count > 0) routing.positions.push_back({Ramp, onward});
    if (position + 1 < line.length) routing.positions.push_back({line.forward, onward});
    program_.at(line.at(position)).route(color, routing);
  }
}

std::vector<std::int64_t> CopyProgram::burst_starts(const Result& result) const {
  const std::span<const std::uint32_t> stored = result.values(longest_channel_, burst_starts_);
  std::vector<std::int64_t> starts{0};
  for (std::size_t burst = 1; burst < stored.size(); ++burst)
    starts.push_back(starts.back() + (stored[burst] - stored[burst - 1]));  // The stored count may wrap.
  return starts;
}

}  // namespace wsesim
