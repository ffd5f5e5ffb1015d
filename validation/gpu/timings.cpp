#include "validation/gpu/timings.hpp"

#include <algorithm>
#include <cctype>

#include "kernels/formats/cells.hpp"
#include "kernels/formats/named_rows.hpp"
#include "sim/core/text.hpp"

namespace wsesim::gpu {
namespace {

constexpr std::size_t kHashDigits = 16;

RequiredColumns timing_columns() { return {{"hash"}, {"seconds"}}; }

bool is_hash(std::string_view text) {
  return text.size() == kHashDigits &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isxdigit(c) != 0; });
}

std::optional<double> amount_if_given(const Row& row, std::string_view column) {
  return row.has(column) ? std::optional(row.amount(column)) : std::nullopt;
}

std::optional<Demand> demand_in(const Row& row) {
  if (!row.has("kind") || !row.has("bytes")) return std::nullopt;
  return Demand{.kind = row.choice("kind", {"aggregation", "stencil"}),
                .bytes = row.amount("bytes"),
                .items = row.amount("items"),
                .reads = row.amount("reads"),
                .read_bytes = row.amount("read_bytes"),
                .popular_sources = row.amount("popular_sources"),
                .longest_row = row.amount("longest_row")};
}

Measurement timing_in(const Row& row) {
  const std::string& hash = row.text("hash");
  if (!is_hash(hash)) row.refuse("hash", excerpt(hash) + " is not 16 hexadecimal digits");
  if (row.amount("seconds") == 0) row.refuse("seconds", "must be above 0");
  return {.hash = lower_case(hash),
          .name = row.text_or_empty("name"),
          .card = row.text_or_empty("card"),
          .method = row.text_or_empty("method"),
          .seconds = row.amount("seconds"),
          .spread = amount_if_given(row, "spread"),
          .alone_seconds = amount_if_given(row, "alone_seconds"),
          .demand = demand_in(row)};
}

std::vector<Measurement> timings_in(const std::vector<Row>& rows) {
  std::vector<Measurement> timings;
  for (const Row& row : rows) {
    Measurement timing = timing_in(row);
    const auto earlier = std::ranges::find(timings, timing.hash, &Measurement::hash);
    if (earlier == timings.end()) {
      timings.push_back(std::move(timing));
    } else if (earlier->seconds != timing.seconds) {
      row.refuse("hash", timing.hash + " has another time above. Keep one of the two");
    }
  }
  return timings;
}

}  // namespace

std::vector<Measurement> load_timings(const std::string& path) {
  return timings_in(read_rows(path, timing_columns()));
}

std::vector<Measurement> parse_timings(std::string_view text, const std::string& name) {
  return timings_in(parse_rows(text, name, timing_columns()));
}

}  // namespace wsesim::gpu
