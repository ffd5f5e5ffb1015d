// One copy as a program, on the mesh with two more columns on each side.
//
// In: a channel's PE in the outer west column sends its stream down the inner column. There each row's PE
// picks out its stretch with a counter filter and sends it east, where the mesh's PEs pick out theirs
// likewise. Out: the PEs of a row take turns at sending east, handing on the turn with their switches, and so
// do the rows of a channel in the inner east column.
//
// A channel's PE moves a burst at a time and waits in between, which holds it to the channel's rate.
#pragma once

#include "kernels/collectives/line.hpp"
#include "kernels/host_link/host_copy.hpp"
#include "sim/result.hpp"

namespace wsesim {

constexpr int kBurstWords = 256;
constexpr int kFrameColumns = 2;

// A band of rows, and their stretches of its stream.
struct Channel {
  int first_row = 0;
  std::vector<Words> rows;
  std::int64_t words = 0;
};

// The two colours that copies use. Throws a FitError if the fabric lacks what they need.
std::array<Color, 2> copy_colors(const FabricDescription& fabric);
std::vector<Channel> channels_of(const HostCopy& copy, const HostLinkDescription& link);
// The links that the words of a whole copy cross.
std::int64_t hops_of(Way way, const HostCopy& copy, const HostLinkDescription& link);

class CopyProgram {
 public:
  // Each channel leaves out the first `dropped` words of its stream. The
  // words that go in are their own numbers in that stream: no value affects the time.
  CopyProgram(const Machine& machine, Way way, const HostCopy& copy, std::int64_t dropped);

  const Program& program() const { return program_; }
  // Where the words of a PE of the mesh lie.
  static Coord framed(Coord at) { return {at.x + kFrameColumns, at.y}; }
  Array<float> words_at(Coord at) const { return {program_.image(framed(at)).arrays.at(0).buffer}; }
  // When the channel with the most words began each burst, counted from its first.
  std::vector<std::int64_t> burst_starts(const Result& result) const;

 private:
  void add_channel(Coord at, int words);
  void add_row(int y, int words, const std::vector<Words>& parts, bool hands_on);
  void deal(Line line, Direction input, Color color, const std::vector<Words>& parts, std::int64_t words);
  void collect(Line line, Direction output, Color color, const std::vector<Words>& parts);

  Way way_;
  Program program_;
  Color along_column_;
  Color along_row_;
  Coord longest_channel_;
  Array<std::uint32_t> burst_starts_;
  int most_words_ = 0;
};

}  // namespace wsesim
