#include "validation/gpu/model.hpp"

#include <algorithm>
#include <cmath>

namespace wsesim::gpu {
namespace {

constexpr double kSectorBytes = 32;
constexpr double kTileBytes = 256;  // Of a row of x: wider ones are gathered in several passes.

// Speeds are multiples of the copy bandwidth, and shares are of cache_bytes.
constexpr std::array<Constant, 10> kConstants{{
    {"gather_launch_seconds",
     &Model::gather_launch_seconds,
     {1e-8, 1e-3},
     "The least that an aggregation takes."},
    {"gather_cache_speed", &Model::gather_cache_speed, {0.1, 100}, "Of gathering from the L2 cache."},
    {"gather_memory_speed", &Model::gather_memory_speed, {0.01, 2}, "Of gathering from memory."},
    {"gather_cache_share", &Model::gather_cache_share, {0.01, 4}, "The part of the L2 cache that holds x."},
    {"entry_overhead_bytes",
     &Model::entry_overhead_bytes,
     {0.1, 1e4},
     "An entry's own cost, as bytes gathered."},
    {"stencil_launch_seconds", &Model::stencil_launch_seconds, {1e-8, 1e-3}, "The least that a step takes."},
    {"stencil_cache_speed",
     &Model::stencil_cache_speed,
     {0.1, 100},
     "Of streaming fields from the L2 cache."},
    {"stencil_memory_speed", &Model::stencil_memory_speed, {0.01, 2}, "Of streaming fields from memory."},
    {"stencil_cache_share",
     &Model::stencil_cache_share,
     {0.01, 4},
     "The part of the L2 cache that holds fields."},
    {"stencil_load_speed",
     &Model::stencil_load_speed,
     {0.1, 1000},
     "Of a cell's loads, wherever they come from."},
}};

// The part of a working set that is read from memory again on each pass. It rises steeply past the cache's
// size.
double spilled(double bytes, double cache_bytes) { return 1 / (1 + std::pow(cache_bytes / bytes, 4)); }

double aggregation_seconds(const Model& m, const Demand& work) {
  const double row = std::ceil(work.read_bytes / kSectorBytes) * kSectorBytes;
  const double popular_bytes = std::max(1.0, work.popular_sources) * std::min(row, kTileBytes);
  const double cache = m.cache_bytes * m.gather_cache_share;
  const double gathered = work.reads * row;
  const double from_cache = work.bytes + gathered + work.reads * m.entry_overhead_bytes;
  const double missed = gathered / (1 + std::pow(cache / popular_bytes, 2));
  const double from_memory = (work.bytes + missed) * spilled(work.bytes, cache);
  return m.gather_launch_seconds +
         std::hypot(from_cache / m.gather_cache_speed, from_memory / m.gather_memory_speed) /
             m.copy_bytes_per_second;
}

double stencil_seconds(const Model& m, const Demand& work) {
  const double far = spilled(work.bytes, m.cache_bytes * m.stencil_cache_share);
  const double streaming = work.bytes * (far / m.stencil_memory_speed + (1 - far) / m.stencil_cache_speed);
  const double loading = work.reads * work.read_bytes / m.stencil_load_speed;
  return m.stencil_launch_seconds + std::hypot(streaming, loading) / m.copy_bytes_per_second;
}

}  // namespace

std::span<const Constant> model_constants() { return kConstants; }

void Model::declare(Parameters& p) {
  p.real("copy_bytes_per_second", copy_bytes_per_second, {1e9, 1e15}, "B/s",
         "Read plus written, in a large copy.");
  p.require(copy_bytes_per_second > 0, "copy_bytes_per_second", "is required");
  p.real("cache_bytes", cache_bytes, {1e3, 1e12}, "bytes", "The size of the L2 cache.");
  p.require(cache_bytes > 0, "cache_bytes", "is required");
  p.group("model", [&] {
    for (const Constant& constant : kConstants)
      p.real(constant.key, this->*constant.value, constant.range, "", constant.description);
  });
}

double Model::seconds(const Demand& demand) const {
  return demand.kind == "stencil" ? stencil_seconds(*this, demand) : aggregation_seconds(*this, demand);
}

}  // namespace wsesim::gpu
