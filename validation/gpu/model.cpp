#include "validation/gpu/model.hpp"

#include <algorithm>
#include <cmath>

namespace wsesim::gpu {
namespace {

constexpr double kSectorBytes = 32;
constexpr double kTileBytes = 256;  // Of a row of x: wider ones are gathered in several passes.

using enum DemandKind;

// Speeds are multiples of the copy bandwidth, and shares are of cache_bytes.
constexpr std::array<Constant, 21> kConstants{{
    {"gather_launch_seconds",
     Aggregation,
     &Model::gather_launch_seconds,
     {1e-8, 1e-3},
     "The least that an aggregation takes."},
    {"gather_cache_speed",
     Aggregation,
     &Model::gather_cache_speed,
     {0.1, 100},
     "Of gathering from the L2 cache."},
    {"gather_memory_speed", Aggregation, &Model::gather_memory_speed, {0.01, 2}, "Of gathering from memory."},
    {"gather_cache_share",
     Aggregation,
     &Model::gather_cache_share,
     {0.01, 4},
     "The part of the L2 cache that holds x."},
    {"entry_overhead_bytes",
     Aggregation,
     &Model::entry_overhead_bytes,
     {0.1, 1e4},
     "An entry's own cost, as bytes gathered."},
    {"stencil_launch_seconds",
     Stencil,
     &Model::stencil_launch_seconds,
     {1e-8, 1e-3},
     "The least that a step takes."},
    {"stencil_cache_speed",
     Stencil,
     &Model::stencil_cache_speed,
     {0.1, 100},
     "Of streaming fields from the L2 cache."},
    {"stencil_memory_speed",
     Stencil,
     &Model::stencil_memory_speed,
     {0.01, 2},
     "Of streaming fields from memory."},
    {"stencil_cache_share",
     Stencil,
     &Model::stencil_cache_share,
     {0.01, 4},
     "The part of the L2 cache that holds fields."},
    {"stencil_load_speed",
     Stencil,
     &Model::stencil_load_speed,
     {0.1, 1000},
     "Of a cell's loads, wherever they come from."},
    {"reduction_launch_seconds",
     Reduction,
     &Model::reduction_launch_seconds,
     {1e-8, 1e-3},
     "The least that a reduction takes."},
    {"reduction_speed",
     Reduction,
     &Model::reduction_speed,
     {0.01, 10},
     "Of reducing a grid, beside streaming it in a stencil."},
    {"round_trip_seconds",
     Reduction,
     &Model::round_trip_seconds,
     {1e-8, 1e-3},
     "What it adds if the computer waits for the result."},
    {"dense_launch_seconds",
     Forward,
     &Model::dense_launch_seconds,
     {1e-8, 1e-3},
     "The least that a dense product takes."},
    {"dense_memory_speed", Forward, &Model::dense_memory_speed, {0.01, 10}, "Of streaming its operands."},
    {"dense_f32_speed",
     Forward,
     &Model::dense_f32_speed,
     {0.1, 1e4},
     "Its f32 operations in the time of a byte."},
    {"dense_f16_speed",
     Forward,
     &Model::dense_f16_speed,
     {0.1, 1e4},
     "Its f16 operations in the time of a byte."},
    {"layer_gather_factor",
     Forward,
     &Model::layer_gather_factor,
     {0.1, 10},
     "An aggregation in a model, over one that is repeated alone."},
    {"map_launch_seconds",
     Forward,
     &Model::map_launch_seconds,
     {1e-8, 1e-3},
     "The least that any other step of a model takes."},
    {"map_speed", Forward, &Model::map_speed, {0.01, 10}, "Of streaming the operands of such a step."},
    {"score_bytes", Forward, &Model::score_bytes, {0.1, 1e4}, "A pass over one attention score, as bytes."},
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

double dense_seconds(const Model& m, const Demand& work) {
  const double speed = work.read_bytes == 2 ? m.dense_f16_speed : m.dense_f32_speed;
  return m.dense_launch_seconds +
         std::hypot(work.flops / speed, work.bytes / m.dense_memory_speed) / m.copy_bytes_per_second;
}

double own_seconds(const Model& m, const Demand& work) {
  switch (work.kind) {
    case Aggregation: return aggregation_seconds(m, work);
    case Stencil: return stencil_seconds(m, work);
    case Reduction:
      return m.reduction_launch_seconds +
             (stencil_seconds(m, work) - m.stencil_launch_seconds) / m.reduction_speed;
    case RoundTrip: return m.round_trip_seconds;
    case Dense: return dense_seconds(m, work);
    case Map: return m.map_launch_seconds + work.bytes / m.map_speed / m.copy_bytes_per_second;
    case Scores: return m.map_launch_seconds + work.reads * m.score_bytes / m.copy_bytes_per_second;
    case Forward:
    case Training: break;
  }
  return 0;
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
  double total = own_seconds(*this, demand);
  for (const Demand& part : demand.parts)
    total += own_seconds(*this, part) * (part.kind == Aggregation ? layer_gather_factor : 1);
  return total;
}

}  // namespace wsesim::gpu
