// The host's streams that have begun and not yet ended. Each has the number of its command.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <utility>

#include "kernels/csl/runtime/transfer.hpp"
#include "sim/simulation.hpp"

namespace wsesim::csl {

class Streams {
 public:
  struct Ended {
    int command = 0;
    std::string data;
  };
  // The first PE at which a stream is stuck.
  struct Stall {
    Coord pe;
    Color color{};
    bool is_input = false;
    std::int64_t words = 0;  // Those that have yet to pass.
  };

  explicit Streams(Simulation& mesh) : mesh_(mesh) {}

  void begin_in(int command, Color color, const Transfer& transfer, std::string_view data);
  void begin_out(int command, Color color, const Transfer& transfer);
  // After the mesh has run: takes what it has sent, and ends the streams that are complete.
  void collect();
  // The streams out that have ended since the last call.
  std::vector<Ended> take_ended() { return std::exchange(ended_, {}); }

  // Of the first stream that `matches`, by its command and whether it is an input.
  std::optional<Stall> stall(const std::function<bool(int, bool)>& matches) const;

 private:
  struct Stream {
    int command = 0;
    Transfer transfer;
    Stall stall;
    std::string data;
    std::vector<int> received;  // Words, by PE.
  };

  bool collect_in(Stream& stream);
  bool collect_out(Stream& stream);

  Simulation& mesh_;
  std::list<Stream> open_;
  std::vector<Ended> ended_;
  // Words that arrived for a later stream than the one that was being collected, by x, y and colour.
  std::map<std::tuple<int, int, Color>, std::vector<std::uint32_t>> spare_;
};

}  // namespace wsesim::csl
