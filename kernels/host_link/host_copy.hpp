// One copy between the host and the mesh: how many words each PE takes or gives.
#pragma once

#include <functional>
#include <vector>

#include "sim/program.hpp"

namespace wsesim {

enum class Way { In, Out };

// A stretch of a stream of 32-bit words.
struct Words {
  std::int64_t first = 0;
  std::int64_t count = 0;

  std::int64_t end() const { return first + count; }
  // What is left of it when the stream loses its first `dropped` words.
  Words after(std::int64_t dropped) const;
};

// The time that a word takes on one channel.
inline double link_cycles_a_word(const Machine& machine) {
  return 32 * machine.clock_hz / machine.host_link.channel_bits_per_second;
}
// The words that `elements` values take on the link.
std::int64_t link_words(const Machine& machine, Type type, std::int64_t elements);

struct HostCopy {
  Mesh mesh;
  // Each PE's part of the stream of its row. On the way in, parts may overlap: those words are multicast.
  std::vector<Words> parts;
  bool rows_share_a_stream = false;  // On the way in: a channel sends one stream to all of its rows.

  // Every PE has words of its own.
  static HostCopy of_words(Mesh mesh, const std::function<std::int64_t(Coord)>& words);
  // The same for a program's arrays. `share` gives the part of each that is copied, from 0 to 1.
  static HostCopy of_arrays(const Program& program, const std::function<double(const ArrayImage&)>& share);

  std::int64_t row_words(int y) const;
};

}  // namespace wsesim
