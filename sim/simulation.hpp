// One program on one engine. It runs until nothing can move, and pauses there. The host may then read and
// write memory and activate tasks, and let it go on. "Pauses" in docs/timing-model.md is the rule.
//
//   const std::unique_ptr<Simulation> simulation = open_fast(program, {});
//   simulation->write(pe, x, 0, std::as_bytes(std::span(values)));
//   simulation->activate(pe, step);
//   simulation->advance();
//   const Result result = simulation->finish();
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "sim/result.hpp"

namespace wsesim {

// The figures are those of the whole simulation so far.
struct Pause {
  std::int64_t cycles = 0;
  Activity activity;
  std::size_t waiting_pes = 0;  // Those with a live operation.
  friend bool operator==(const Pause&, const Pause&) = default;
};

// One colour's stream between the host and one router.
struct StreamState {
  std::int64_t unsent = 0;              // Words from the host that have not left the router.
  std::vector<std::uint32_t> received;  // By the host, since it last asked.
  friend bool operator==(const StreamState&, const StreamState&) = default;
};

// After finish(), or once advance() has thrown, it can only be destroyed. By then its timeline is complete.
class Simulation {
 public:
  virtual ~Simulation() = default;

  // These copy whole elements from `first` on, and take no cycles. Without numerics, floats read as zeros.
  // In raw memory, `first` is an address.
  virtual void write(Coord pe, Buffer buffer, int first, std::span<const std::byte> bytes) = 0;
  virtual void read(Coord pe, Buffer buffer, int first, std::span<std::byte> bytes) = 0;
  virtual void activate(Coord pe, TaskId task) = 0;
  // What the PE has given to Pe::log() since this was last called.
  virtual std::vector<std::byte> take_log(Coord pe) = 0;

  // For a route from HostPort: queues words, which enter as fast as the route takes them.
  virtual void stream_in(Coord pe, Color color, std::span<const std::uint32_t> words) = 0;
  // For a route to HostPort: the host takes so many more wavelets. Until then the route stands still.
  virtual void stream_out(Coord pe, Color color, std::int64_t wavelets) = 0;
  virtual StreamState streamed(Coord pe, Color color) = 0;

  virtual Pause advance() = 0;
  // Who waits for what, in the words of a deadlock, or nothing if no PE waits. The waits are followed from
  // the PE `from`, or else from the first that waits.
  virtual std::string waits(std::optional<Coord> from = {}) = 0;
  // Advances once more. Only here is it an error that work or wavelets are left, and only with strict checks.
  virtual Result finish() = 0;
};

// Opens a simulation. The program must have passed Program::check(), and must outlive it and its result.
using Engine = std::unique_ptr<Simulation> (*)(const Program&, const EngineOptions&);

// Checks a program that needs no host, and simulates all of it.
inline Result run_to_end(Engine engine, const Program& program, const EngineOptions& options = {}) {
  program.check();
  return engine(program, options)->finish();
}

}  // namespace wsesim
