#include "sim/mesh_simulation.hpp"

#include <algorithm>

#include "sim/core/error.hpp"

namespace wsesim {
namespace {

// Says where an error of the host's own making arose.
auto for_host(Coord pe, const auto& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("the host, at PE {}: {}", pe, error.what()));
  }
}

}  // namespace

MeshSimulation::MeshSimulation(const Program& program, EngineOptions options)
    : program_(program),
      options_(std::move(options)),
      builder_(program, options_.numerics, options_.timeline),
      now_(builder_.first_start()) {}

Coord MeshSimulation::checked(Coord pe) const {
  const Mesh mesh = program_.mesh();
  if (mesh.contains(pe)) return pe;
  throw ProgramError("the host names PE {}, which is outside the {} x {} mesh", pe, mesh.width, mesh.height);
}

std::span<std::byte> MeshSimulation::memory(Coord pe, Buffer buffer, int first, std::size_t bytes,
                                            bool writes) {
  Core& core = core_for_host(checked(pe));
  return for_host(pe, [&] {
    const std::size_t width = bytes_of(buffer.type);
    if (bytes % width != 0 || bytes > std::numeric_limits<int>::max())
      throw ProgramError("it cannot copy {} bytes as elements of {} bytes", bytes, width);
    std::byte* data = core.memory_for_host(buffer.slice(first, static_cast<int>(bytes / width)), writes);
    return std::span(data, data == nullptr ? 0 : bytes);
  });
}

void MeshSimulation::write(Coord pe, Buffer buffer, int first, std::span<const std::byte> bytes) {
  const std::span<std::byte> to = memory(pe, buffer, first, bytes.size(), true);
  std::ranges::copy(bytes.first(to.size()), to.begin());
}

void MeshSimulation::read(Coord pe, Buffer buffer, int first, std::span<std::byte> bytes) {
  const std::span<const std::byte> from = memory(pe, buffer, first, bytes.size(), false);
  std::fill(std::ranges::copy(from, bytes.begin()).out, bytes.end(), std::byte{0});
}

void MeshSimulation::activate(Coord pe, TaskId task) {
  Core& core = core_for_host(checked(pe));
  for_host(pe, [&] { core.signal({.activate = task}); });
  rouse(pe);
  pause_.reset();
}

Pause MeshSimulation::advance() {
  if (pause_) return *pause_;
  now_ = std::max({step_to_standstill(), now_, builder_.last_start()});
  pause_ = pause_at(now_);
  pause_->cycles = now_ - builder_.first_start();
  if (pause_->cycles > options_.max_cycles) refuse_endless_run(options_.max_cycles);
  return *pause_;
}

std::string MeshSimulation::waits(std::optional<Coord> from) {
  if (from) checked(*from);
  return describe_waits(program_, standstill(), from);
}

Result MeshSimulation::finish() {
  const std::int64_t cycles = advance().cycles;
  check_finished(program_, standstill());
  return builder_.finish(cycles, hand_over());
}

}  // namespace wsesim
